"""Turns a request into files: `plan` checks it, and `run` renders it in one pass.

Requests and plans are plain values that pickle, and neither needs numpy.
"""
