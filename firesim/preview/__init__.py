"""A preset's file in, a page that plays it out, rendered again at every save.

`watch` reads the file, `view` lays the page's choices over it, and `rendering` makes the frames.
`stage` keeps those three in step, and `server` shows the stage to `page/`.
"""
