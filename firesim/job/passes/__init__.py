"""Renders the passes that `request.PASSES` lists."""
