"""The demonstration and the manual's snippet run, and give the values worked out without them."""

import doctest
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_demonstration_follows_its_closed_form(capsys):
    runpy.run_path(str(ROOT / "examples" / "components.py"), run_name="__main__")
    births = [(10, 0), (20, 1), (15, 10), (17, 3), (4, 5), (8, 20)]
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 10
    for n, line in enumerate(lines, start=1):
        alive = [
            (lifetime - 2 * n, 100 - delta * n if delta else None)
            for lifetime, delta in births
            if lifetime > 2 * n
        ]
        assert line == f"update {n:2}: {alive}"


def test_the_manual_shows_real_output():
    results = doctest.testfile(str(ROOT / "docs" / "ecs.md"), module_relative=False)
    assert results.attempted
    assert not results.failed
