"""Puts an effect into a photograph or a video.

`sources` examines the files before anything is simulated. `match` suits the effect to the plate's
light, and `compositor` lays each developed picture into its frame.
"""
