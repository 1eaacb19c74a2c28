"""Projects a world's particles through the camera into splats. It never writes to the world."""
