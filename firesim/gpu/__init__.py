"""The few stages that a GPU does in its own way: compaction, tiles, and sums over many threads."""
