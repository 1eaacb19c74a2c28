"""Many moments in one picture: the sprite sheet and the timeline strip."""
