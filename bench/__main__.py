"""Runs the named parts, or all of them."""

import importlib
import os
import sys

PARTS = (
    "commands",
    "first_run",
    "raster",
    "particles",
    "emitters",
    "frames",
    "release",
    "sheets",
    "scaling",
    "scenes",
    "encoders",
    "batch",
    "editing",
    "props",
    "plates",
    "fluid",
    "burn",
    "tracking",
)

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no part {unknown.pop()!r}. The parts are: {', '.join(PARTS)}.")
for part in sys.argv[1:] or PARTS:
    print(f"\n== {part}", flush=True)
    importlib.import_module(f"bench.{part}").main()
