"""Marks whole kinds of test as slow, and fetches what tests need."""

import os
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
# These compile kernels, start processes, or render many whole pictures. Each starts a test's id.
SLOW = (
    "backend/test_cache",
    "backend/test_cross",
    "backend/test_jit",
    "batch/test_faults",
    "batch/test_outputs",
    "batch/test_recipes",
    "batch/test_stored",
    "batch/test_sweep",
    "cli/test_belonging",
    "cli/test_check.py::test_a_title",
    "cli/test_hand_off",
    "cli/test_max_bytes",
    "cli/test_moving_plates",
    "cli/test_plates",
    "cli/test_process",
    "cli/test_sheet",
    "cli/test_styles",
    "designer/",
    "effect/test_looping.py::test_a_bundled",
    "fluid/test_pictures",
    "gpu/",
    "plate/test_tracker",
    "preview/",
    "props/test_runs",
    "systems/test_keys",
    "test_pipeline.py::test_a_moment",
    "test_pipeline.py::test_an_effect_is_as_bright",
    "test_pipeline.py::test_frames_side_by_side",
    "test_presets.py::test_a_long",
    "test_tutorial",
)
SLOW_FIXTURES = {"browser", "cluster", "fetch"}


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: a long test, which `make test-quick` leaves out")


def pytest_itemcollected(item):
    is_listed = item.nodeid.removeprefix("tests/").startswith(SLOW)
    if is_listed or SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker(pytest.mark.slow)


def pytest_collection_modifyitems(items):
    """The GPU's tests share what they compile. Coming first, they all go to one worker."""
    items.sort(key=lambda item: not item.path.is_relative_to(TESTS / "gpu"))


@pytest.fixture
def fetch():
    """Runs a package manager. Offline, the test is skipped, except in CI."""

    def run(*command, cwd=None):
        ended = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        if ended.returncode:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{command}: {ended.stderr}")

    return run
