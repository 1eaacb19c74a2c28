"""Uses the firesim installed from `make wheel` as a person would, on any system.

It needs the video, exr and cluster extras, and tries svg if that is there too. Arguments name the
checks; by default, all. FIRESIM_TEST_PRESETS names those that `wheel` tries; by default, all.
"""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import urllib.request
from contextlib import chdir, contextmanager
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np
import OpenEXR
import psutil
from PIL import Image

from firesim.backend import shipped
from firesim.output.formats import FORMATS

IS_WINDOWS = sys.platform == "win32"
TIMEOUT = 900  # seconds; only a hang takes this long, even under an emulator
SMALL = "classic --size 64x48 --warmup 0.5"
EVERY_PRESET = """
import os, sys, zlib, firesim, firesim.preset
for name in os.environ.get("FIRESIM_TEST_PRESETS", "").split() or firesim.preset.bundled():
    print(name, zlib.crc32(firesim.render(firesim.load(name, {"quality": "draft"}), size=(96, 72))))
print("llvmlite" in sys.modules)
"""
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextmanager
def started(line, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-P", "-m", "firesim", *shlex.split(line)]
    with subprocess.Popen(command, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def firesim(line, status=0):
    with started(line) as process:
        out, err = process.communicate(timeout=TIMEOUT)
    assert process.returncode == status, (line, process.returncode, err.decode())
    assert b"Traceback" not in err, err.decode()
    assert not re.search(rb"firesim.*DeprecationWarning", err), err.decode()
    assert b"for this run alone" not in err, err.decode()
    return out, err.decode()


def wait_for(condition, process=None):
    deadline = time.monotonic() + TIMEOUT
    while not (found := condition()):
        assert not process or process.poll() is None, process.stderr.read().decode()
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def hidden():
    return list(Path().rglob(".*"))


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def decoded(name):
    """The first frame's red, from 0 to 1."""
    extra = FORMATS[name.rpartition(".")[2]].extra
    if extra == "video":
        with av.open(name) as video:
            return next(video.decode(video=0)).to_ndarray(format="rgb24")[..., 0] / 255
    if extra == "exr":
        with OpenEXR.File(name) as file:
            return next(iter(file.channels().values())).pixels[..., 0].clip(0, 1) ** (1 / 2.2)
    with Image.open(name) as image:
        return np.asarray(image.convert("RGB"))[..., 0] / 255


@contextmanager
def edited_source():
    """Within it, firesim is a copy with one more comment, which the wheel's kernels do not suit."""
    copy = Path("edited/firesim").absolute()
    shutil.copytree(shipped.PACKAGE, copy, copy_function=shutil.copyfile)  # Wine 8 lacks CopyFile2
    with (copy / "limits.py").open("a") as file:
        file.write("# An edit.\n")
    path = filter(None, (str(copy.parent), os.environ.get("PYTHONPATH")))
    with patch.dict(os.environ, PYTHONPATH=os.pathsep.join(path)):
        yield


@edited_source()
@patch.dict(os.environ, FIRESIM_CACHE_DIR="empty")
def still():
    """A first run compiles. The second comes from the cache, and gives the same bytes."""
    Path("feu d'été.toml").write_text('extends = "classic"\n', encoding="utf-8")
    seconds, said = [], []
    for name in ("cold.png", "warm.png"):
        began = time.perf_counter()
        said.append(firesim(f'render "feu d\'été.toml" --size 160x120 -o {name}')[1])
        seconds.append(time.perf_counter() - began)
    assert ["compiling" in text for text in said] == [True, False], said
    assert Path("cold.png").read_bytes() == Path("warm.png").read_bytes()
    assert decoded("warm.png").max() > 0.9
    return f"cold {seconds[0]:.1f} s, warm {seconds[1]:.1f} s"


def wheel():
    """Every preset runs on the wheel's kernels, with the bytes of those compiled on the spot."""

    def digests():
        command = [sys.executable, "-P", "-c", EVERY_PRESET]
        ended = subprocess.run(command, timeout=TIMEOUT, text=True, capture_output=True)
        assert not ended.returncode and "for this run alone" not in ended.stderr, ended.stderr
        *lines, linked = ended.stdout.splitlines()
        return lines, linked == "True"

    if not (sys.platform in shipped.SUFFIXES and shipped.cpu_level()):
        return "it has no kernels for this machine"
    with patch.dict(os.environ, FIRESIM_CACHE_DIR="unused"):
        found, used_llvm = digests()
        assert found and not used_llvm and not Path("unused").exists()
        assert Path(firesim("compile")[0].decode().strip()).is_dir()
    with edited_source():
        assert digests() == (found, True)
    return f"{len(found)} presets, on {shipped.cpu_level()}"


def commands():
    firesim("timeline --frames 4 --panel 64x48")
    assert "compiling" not in firesim("timeline --frames 4 --panel 64x48")[1]
    firesim("sheet classic --grid 2x2 --cell 32x32 --pass mask --meta godot -o sheet.png")
    firesim("render classic --size 64x48 --background sheet.png -o over.png")
    firesim('render title --text "Été" --size 64x48 --quality draft -o title.png')
    assert decoded("title.png").max() > 0.5
    firesim("new mine")
    firesim("check mine.toml")
    json.loads(firesim("schema")[0])
    assert b"campfire" in firesim("presets")[0]
    assert b"--seeds" in firesim("batch --help")[0]
    assert "must be" in firesim("render --size 3", status=2)[1]


def formats():
    """Each holds the picture that the PNG does."""
    names = [f"a.{extension}" for extension in FORMATS]
    firesim(f"render {SMALL} --at 0 --duration 0.2 -o {' -o '.join(names)}")
    wanted = decoded("a.png")
    assert "LUT_3D_SIZE" in Path(names.pop(names.index("a.cube"))).read_text()
    for name in names:
        assert np.corrcoef(decoded(name).ravel(), wanted.ravel())[0, 1] > 0.9, name
    for extension in ("png", "gif", "mp4"):
        piped = firesim(f"render {SMALL} --at 0 --duration 0.2 -o - --format {extension}")[0]
        assert piped == Path(f"a.{extension}").read_bytes(), extension
    return " ".join(FORMATS)


def plates():
    """A video keeps its frames and its sound. An EXR and an SVG are plates too."""
    with av.open("clip.mkv", "w") as file:
        file.metadata["title"] = "cafe"
        video = file.add_stream("libx264", 10, width=64, height=48)
        sound = file.add_stream("flac", 48_000, layout="mono")
        for level in (40, 80, 120, 160):
            pixels = np.full((48, 64, 3), level, np.uint8)
            file.mux(video.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        tone = (16_384 * np.sin(np.arange(19_200) / 8)).astype(np.int16)[None]
        frame = av.AudioFrame.from_ndarray(tone, "s16", "mono")
        frame.rate, frame.pts = 48_000, 0
        file.mux([*sound.encode(frame), *sound.encode(), *video.encode()])
    Path("clip.mkv").write_bytes(Path("clip.mkv").read_bytes().replace(b"cafe", b"caf\xe9"))
    aside = "render classic --warmup 0.5 --place 80%,90% --height 10 --set plate.light=0"
    for plate, shot in (("clip.mkv", "shot.mp4"), ("shot.mp4", "copied.mov")):
        firesim(f"{aside} --plate {plate} -o {shot}")
        with av.open(shot) as file:
            levels = [frame.to_ndarray(format="rgb24")[0, 0, 0] for frame in file.decode(video=0)]
        with av.open(shot) as file:
            heard = np.hstack([frame.to_ndarray() for frame in file.decode(audio=0)])
        assert np.allclose(levels, (40, 80, 120, 160), atol=4), levels
        assert abs(heard.size - 19_200) < 2048 and abs(heard.std() - 0.35) < 0.04, heard.shape
    grey = {f"View.Combined.{color}": np.full((48, 64), 0.2, "f") for color in "RGB"}
    OpenEXR.File({"type": OpenEXR.scanlineimage}, grey).write("grey.exr")
    Path("grey.svg").write_text(
        '<svg viewBox="0 0 4 3"><path d="M0 0h4v3H0" fill="#7c7c7c"/></svg>'
    )
    stills = ["grey.exr", "grey.svg"] if find_spec("resvg_py") else ["grey.exr"]
    for plate in stills:
        firesim(f"{aside} --plate {plate} --size 64x48 -o shot.png")
        assert round(255 * decoded("shot.png")[0, 0]) == 124, plate
    return f"av {av.__version__}; {' and '.join(stills)}"


def meshes():
    """A triangle covers its area."""
    corners = "0 0 0", "1 0 0", "0 1 0"
    Path("a.obj").write_text("".join(f"v {corner}\n" for corner in corners) + "f 1 2 3\n")
    header = "ply\nformat ascii 1.0\nelement vertex 3\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += "element face 1\nproperty list uchar int vertex_indices\nend_header"
    Path("a.ply").write_text("\n".join([header, *corners, "3 0 1 2\n"]))
    for mesh in ("a.obj", "a.ply"):
        prop = f'prop.a = {{ shape = "mesh", file = "{mesh}", size = {{ y = 30 }} }}'
        Path("a.toml").write_text(f"{prop}\nimage = {{ width = 64, height = 64 }}")
        firesim("render a.toml --transparent -o a.png")
        with Image.open("a.png") as image:
            assert abs(np.sum(image.getchannel("A")) / 255 - 450) < 20, mesh


def batch():
    """A worker is killed, then the batch, and --resume gives the files of a calm run."""
    line = f"batch {SMALL} --seeds 1-20 --duration 2 -o {{0}}/{{{{seed}}}}.apng -j 2 --json"
    firesim(line.format("calm"))
    line = f"{line.format('out')} --manifest m.jsonl --resume"
    with started(line) as process:
        wait_for(Path("out/2.apng").exists, process)
        psutil.Process(process.pid).children(recursive=True)[-1].kill()
        wait_for(Path("out/8.apng").exists, process)
        others = psutil.Process(process.pid).children(recursive=True)
    assert not psutil.wait_procs(others, 60)[1]
    tally = json.loads(firesim(line)[0])
    assert min(tally["done"], tally["skipped"]) > 0, tally
    assert json.loads(firesim(line)[0])["skipped"] == 20
    assert contents("out") == contents("calm")
    assert hidden() == []
    return f"{tally['skipped']} jobs were kept"


def piped_jobs():
    """A job is run while its pipe is still open."""
    with started("batch --from - --manifest - --size 64x48") as process:
        process.stdin.write(b'{"preset": "classic", "output": "a.jpg"}\r\n')
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["status"] == "done"
        assert process.communicate(timeout=TIMEOUT) == (b"", b"")


def interrupt():
    """Unfinished files go, and the earlier one stays."""
    # Ctrl-C cannot be sent to one process on Windows, so there it raises the signal itself.
    script = (
        "import glob, signal, threading, time; from firesim.cli.main import main\n"
        "def interrupt():\n"
        "    while not glob.glob('frames/3.png'): time.sleep(0.02)\n"
        f"    signal.raise_signal({signal.SIGINT.value})\n"
        "threading.Thread(target=interrupt, daemon=True).start(); main()"
    )
    Path("a.mp4").write_text("earlier")
    line = f"render {SMALL} -q --duration 900 -o a.mp4 -o a.apng -o frames/{{frame}}.png"
    command = [sys.executable, "-P", "-c", script, *line.split()]
    ended = subprocess.run(command, capture_output=True, timeout=TIMEOUT)
    assert (ended.returncode, ended.stderr, hidden()) == (130, b"", []), (ended, hidden())
    assert Path("a.mp4").read_text() == "earlier"


def refusals():
    firesim(f"render {SMALL} -o BG.png")
    if Path("bg.png").exists():
        assert "overwritten" in firesim(f"render {SMALL} --background BG.png -o bg.png", 2)[1]
        assert "two outputs" in firesim(f"render {SMALL} -o new.png -o NEW.png", 2)[1]
    if IS_WINDOWS:
        drive = next(letter for letter in "QRSTUVW" if not Path(f"{letter}:/").exists())
        assert "no drive" in firesim(f"render {SMALL} -o {drive}:/a/b.png", 2)[1]
        with Path("BG.png").open("rb"):
            assert "has it open" in firesim(f"render {SMALL} -o BG.png", 1)[1]
    assert hidden() == []


def cluster():
    import distributed

    line = f"batch {SMALL} --seeds 1-3 -o {{0}}/{{{{seed}}}}.png"
    firesim(line.format("local"))
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **options) as running:
        firesim(f"{line.format('out')} --scheduler {running.scheduler_address}")
    assert contents("out") == contents("local")


def preview():
    """It serves a frame, and another after a save."""

    def frame(width):
        with LOOPBACK.open(f"{url}states", timeout=TIMEOUT) as states:
            for line in states:
                clip = line.startswith(b"data:") and json.loads(line[5:])["clip"]
                if clip and clip["width"] == width and clip["ready"]:
                    address = f"{url}frames/{clip['id']}/{clip['ready'][0][0]}"
                    with LOOPBACK.open(address) as answer, Image.open(answer) as image:
                        return image.size
        return None

    text = 'extends = "classic"\ntime.duration = 0.2\nimage = {{ width = {}, height = 48 }}'
    Path("a.toml").write_text(text.format(64))
    with started("preview a.toml --no-open") as process:
        url = process.stdout.readline().decode().strip()
        assert url.startswith("http://127.0.0.1:"), process.stderr.read()
        assert frame(64) == (64, 48)
        Path("a.toml").write_text(text.format(80))
        assert frame(80) == (80, 48)


CHECKS = (
    *(still, wheel, commands, formats, plates, meshes),
    *(batch, piped_jobs, interrupt, refusals, cluster, preview),
)


def main(names):
    failed = 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        os.environ.setdefault("FIRESIM_CACHE_DIR", root)
        os.environ["XDG_STATE_HOME"] = root
        os.environ["PYTHONWARNINGS"] = "default::DeprecationWarning"  # what will break next
        for check in [check for check in CHECKS if not names or check.__name__ in names]:
            (folder := Path(root, check.__name__)).mkdir()
            try:
                with chdir(folder):
                    print(f"ok     {check.__name__}", check() or "", flush=True)
            except Exception:
                print(f"FAILED {check.__name__}", traceback.format_exc(), flush=True)
                failed += 1
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
