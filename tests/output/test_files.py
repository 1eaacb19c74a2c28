import os
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from firesim.errors import InputError, RenderError
from firesim.output import files

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and devices")


def put(path, data=b"new", **options):
    with files.opened(path, **options) as file:
        file.write(data)


def test_missing_folders_are_made_by_writing_but_not_by_checking(tmp_path):
    path = tmp_path / "a" / "b" / ("long" * 62 + ".png")
    files.check_writable(path)
    assert not any(tmp_path.iterdir())
    put(path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == b"new"


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("folder", "it is a folder"),
        ("file/x.png", "is a file"),
        ("x" * 300, "too long"),
        ("missing/" + "x" * 300, "too long"),
        ("a\0b", "null"),
    ],
    ids=range(5),
)
def test_an_unwritable_path_is_refused(tmp_path, name, reason):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=reason):
        files.check_writable(tmp_path / name)


@posix_only
def test_a_loop_of_links_is_refused(tmp_path):
    (tmp_path / "a.png").symlink_to("a.png")
    with pytest.raises(InputError, match="symbolic links"):
        files.check_writable(tmp_path / "a.png")


def test_an_interrupt_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "a.png"
    put(path, b"old")
    with pytest.raises(KeyboardInterrupt), files.opened(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_discarding_removes_unfinished_files_and_stops_new_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_stopped", threading.Event())
    with pytest.raises(RenderError), files.opened(tmp_path / "a.png"):
        assert any(tmp_path.iterdir())
        files.discard_staged()
        assert not any(tmp_path.iterdir())
    with pytest.raises(RenderError, match="interrupted"):
        put(tmp_path / "b.png")
    assert not any(tmp_path.iterdir())


def test_parts_that_a_kill_left_are_cleared_but_not_those_in_use(tmp_path):
    fresh, old = (tmp_path / f".firesim-{digit * 16}.part" for digit in "01")  # of other machines
    for path in (fresh, old, tmp_path / files.part_name(), tmp_path / ".firesim-mine.part"):
        path.touch()
    os.utime(old, (0, 0))
    with files.opened(tmp_path / "a.png") as living:
        files.clear_abandoned(tmp_path)
        living.write(b"whole")
    assert {path.name for path in tmp_path.iterdir()} == {"a.png", fresh.name, ".firesim-mine.part"}
    assert (tmp_path / "a.png").read_bytes() == b"whole"


@posix_only
def test_a_new_file_has_ordinary_permissions_and_an_old_one_keeps_its_own(tmp_path):
    ordinary, path = tmp_path / "ordinary", tmp_path / "a.png"
    ordinary.touch()
    put(path)
    assert path.stat().st_mode == ordinary.stat().st_mode
    path.chmod(0o640)
    put(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@posix_only
def test_a_link_is_written_through(tmp_path):
    link, target = tmp_path / "latest.png", tmp_path / "renders" / "a.png"
    link.symlink_to(target)
    files.check_writable(link)
    put(link)
    assert link.is_symlink()
    assert target.read_bytes() == b"new"


@posix_only
@pytest.mark.parametrize("seekable", [False, True])
def test_a_fifo_is_written_to_and_not_replaced(tmp_path, seekable):
    fifo = tmp_path / "a.png"
    os.mkfifo(fifo)
    files.check_writable(fifo)  # with no reader yet, opening it would wait forever
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    put(fifo, seekable=seekable)
    assert os.read(reader, 10) == b"new"
    os.close(reader)
    assert fifo.is_fifo()


@posix_only
def test_a_named_descriptor_keeps_what_the_shell_put_there(tmp_path):
    log = tmp_path / "log"
    log.write_bytes(b"old ")
    with log.open("ab") as file:
        put(Path(f"/dev/fd/{file.fileno()}"))
    assert log.read_bytes() == b"old new"


@posix_only
@pytest.mark.parametrize("size", [10, 1 << 20])
def test_a_closed_pipe_is_one_line(size):
    script = f"""if True:
        from firesim.errors import RenderError
        from firesim.output import files
        try:
            with files.opened(None) as file:
                file.write(bytes({size}))
        except RenderError as error:
            raise SystemExit(error)
    """
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-c", script], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 1
    assert done.stderr == b"cannot write standard output: the reader closed the pipe\n"
