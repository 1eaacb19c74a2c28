"""Renders the passes that `pass_table` lists."""
