"""The wheel, built by way of the source archive as a release is, holds all that runs."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from firesim.version import __version__

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(command, check=True, cwd=folder)
    with zipfile.ZipFile(folder / f"firesim-{__version__}-py3-none-any.whl") as archive:
        yield archive


@pytest.mark.slow
def test_the_wheel_holds_every_file_of_presets(wheel):
    files = [path for path in (ROOT / "presets").rglob("*") if path.is_file()]
    assert files
    for path in files:
        assert wheel.read(f"firesim/{path.relative_to(ROOT).as_posix()}") == path.read_bytes()


@pytest.mark.slow
def test_the_wheel_holds_every_file_of_the_package(wheel):
    files = {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "firesim").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert "firesim/py.typed" in files
    assert files <= set(wheel.namelist())


def test_all_that_a_user_installs_has_a_floor():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    for_users = [extras[name] for name in extras.keys() - {"dev", "bench"}]
    for requirements in (project["dependencies"], *for_users):
        assert [requirement for requirement in requirements if ">=" not in requirement] == []


def test_every_command_works_with_the_oldest_click(fetch, tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    (floor,) = (name for name in project["dependencies"] if name.startswith("click"))
    fetch(sys.executable, "-m", "pip", "install", "--target", tmp_path, floor.replace(">=", "=="))
    script = f"""
import click
from firesim.cli.main import COMMANDS, run
assert click.__version__.startswith({floor.partition(">=")[2]!r})
assert [run([name, "--help"]) for name in COMMANDS] == [0] * len(COMMANDS)
assert run("render classic --size 32x24 --seed 3 --set quality=draft -o a.png".split()) == 0
assert run("render classic --size 3".split()) == 2
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
