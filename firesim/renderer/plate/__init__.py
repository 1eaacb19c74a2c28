"""Puts an effect into a photograph or a video.

`sources` examines the files, before anything is simulated. `compositor` then measures the effect
and the plate, and lays each developed picture into its frame.
"""
