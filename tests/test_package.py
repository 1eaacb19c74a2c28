"""The wheel, built by way of the source archive as a release is, holds all that runs."""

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


def test_the_wheel_holds_every_file_of_presets(wheel):
    files = [path for path in (ROOT / "presets").rglob("*") if path.is_file()]
    assert files
    for path in files:
        assert wheel.read(f"firesim/{path.relative_to(ROOT).as_posix()}") == path.read_bytes()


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


def test_no_option_type_subscripts_clicks_own_class_which_click_8_1_refuses():
    sources = (ROOT / "firesim").rglob("*.py")
    assert [path for path in sources if b"click.ParamType[" in path.read_bytes()] == []
