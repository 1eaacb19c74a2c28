"""A request in, files out: `request` is checked into a `plan`, which `run` renders in one pass.

Requests and plans are plain values that pickle, and neither needs numpy.
"""
