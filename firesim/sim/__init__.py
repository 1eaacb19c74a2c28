"""Simulates an effect's particles. No other package writes to a world."""
