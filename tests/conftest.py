"""Marks the tests of the GPU, Dask and browsers as slow, and fetches what tests need."""

import os
import subprocess
from pathlib import Path

import pytest

GPU = Path(__file__).with_name("gpu")
SLOW_FIXTURES = {"browser", "cluster", "fetch"}


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: a long test, which `make test-quick` leaves out")


def pytest_itemcollected(item):
    if item.path.is_relative_to(GPU) or SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker(pytest.mark.slow)


@pytest.fixture
def fetch():
    """Runs a package manager. Offline, the test is skipped, except in CI."""

    def run(*command, cwd=None):
        ended = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        if ended.returncode:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{command}: {ended.stderr}")

    return run
