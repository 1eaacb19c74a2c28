"""Serves a page that plays a preset, and renders it again at every save.

`watch` reads the file, `view` lays the page's choices over it, and `rendering` makes the frames.
`stage` keeps those three in step, and `server` shows the stage to `page/`.
"""
