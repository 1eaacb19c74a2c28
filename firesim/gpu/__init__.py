"""Replaces the stages that a GPU does differently: compaction, tiles, and parallel sums."""
