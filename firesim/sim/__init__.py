"""An effect in, its world at any step out. Nothing else writes to a world."""
