"""Builds props as smooth triangle meshes. Materials add the relief when they are drawn."""
