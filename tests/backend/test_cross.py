"""Objects for Macs and for Linux on Arm load. FIRESIM_TEST_CROSS=all tries every kernel."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from firesim.backend.precompile import all_kernels


@pytest.mark.skipif(sys.platform != "linux", reason="other systems run their own objects")
def test_objects_link_with_the_c_library_gigabytes_away():
    which = os.environ.get("FIRESIM_TEST_CROSS", "proof")
    process = subprocess.run(
        [sys.executable, "-P", Path(__file__).with_name("cross.py"), which],
        env=os.environ | {"NUMBA_OPT": "0"},
        capture_output=True,
        text=True,
    )
    kernels = 1 + (len(all_kernels()) if which == "all" else 0)
    assert len(process.stdout.splitlines()) == 3 * kernels, process.stderr
    assert "out of range" in process.stderr
