import os
import threading
from pathlib import Path

import pytest

from firesim import system
from firesim.errors import InputError
from firesim.job.names import check_names


@pytest.fixture
def caseless_disk(tmp_path, monkeypatch):
    """As on a Mac: a name is found in any case, and `realpath` keeps it as it was spelt."""

    def folding(stat):
        def folded(path, **options):
            folder, name = os.path.split(path)
            is_inside = Path(folder).is_relative_to(tmp_path)
            return stat(Path(folder, name.lower()) if is_inside else path, **options)

        return folded

    (tmp_path / "disk").mkdir()
    monkeypatch.chdir(tmp_path / "disk")
    Path("bg.png").touch()
    for name in ("stat", "lstat"):
        monkeypatch.setattr(os, name, folding(getattr(os, name)))


@pytest.mark.parametrize(
    ("outputs", "inputs"),
    [(["bg.png"], ["BG.png"]), (["a.png", "A.png"], []), (["é.png", "e\u0301.png"], [])],
)
def test_names_that_a_disk_takes_for_one_clash(caseless_disk, outputs, inputs):
    with pytest.raises(InputError, match=r"overwritten|two outputs"):
        check_names(outputs, [], map(Path, inputs), try_writing=False)


def test_names_differ_by_case_just_where_the_disk_says_so(tmp_path):
    (tmp_path / "a.png").touch()
    are_one = system.canonical(tmp_path / "a.png") == system.canonical(tmp_path / "A.png")
    assert are_one == (tmp_path / "A.png").exists()


def test_a_lock_lets_in_one_at_a_time_and_leaves_no_file(tmp_path):
    count = tmp_path / "count"
    count.write_text("0")

    def add():
        for _ in range(25):
            with system.locked(tmp_path / "lock"):
                count.write_text(str(int(count.read_text()) + 1))

    threads = [threading.Thread(target=add) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (count.read_text(), list(tmp_path.iterdir())) == ("100", [count])
