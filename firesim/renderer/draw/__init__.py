"""A world and a camera in, splats out. It reads the world and never writes to it."""
