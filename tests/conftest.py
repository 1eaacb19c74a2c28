"""Declares the `slow` marker, and gives it to every test of the GPU."""

from pathlib import Path

import pytest

GPU = Path(__file__).with_name("gpu")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: a long test, which `make test-quick` leaves out")


def pytest_itemcollected(item):
    if item.path.is_relative_to(GPU):
        item.add_marker(pytest.mark.slow)
