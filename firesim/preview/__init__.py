"""Serves a page on which a preset is picked, placed, tuned and saved.

`choices` holds what the page has chosen, `subject` turns that into options of `firesim render`, and
`rendering` and `saving` carry those out. `stage` keeps them in step with the files that `watch`
looks at, and `server` shows the stage to `page/`.
"""
