"""Marks whole kinds of test as slow, and fetches what tests need."""

import os
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
# These compile kernels, or start a process for nearly every test.
SLOW_PATHS = (
    "gpu",
    "backend/test_cache.py",
    "backend/test_cross.py",
    "backend/test_jit.py",
    "batch/test_faults.py",
    "batch/test_recipes.py",
    "cli/test_moving_plates.py",
    "cli/test_process.py",
    "test_tutorial.py",
)
SLOW_FIXTURES = {"browser", "cluster", "fetch"}


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: a long test, which `make test-quick` leaves out")


def pytest_itemcollected(item):
    is_listed = any(item.path.is_relative_to(TESTS / path) for path in SLOW_PATHS)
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
