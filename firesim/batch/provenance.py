"""Takes digests of what a job reads and writes, and describes the machine that renders it."""

import hashlib
import json
import platform
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from firesim import version
from firesim.batch.jobs import Options
from firesim.errors import InputError
from firesim.paths import shown_path, stamp
from firesim.preset import Preset
from firesim.scene.inputs import input_files

LIBRARIES = ("numpy", "numba", "llvmlite", "pillow", "imageio", "av", "OpenEXR")


@cache
def machine() -> dict[str, Any]:
    from importlib import metadata

    versions = {"firesim": version.__version__, "python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    versions["zlib"] = zlib.ZLIB_RUNTIME_VERSION
    return {"versions": versions, "cpu": f"{platform.machine()} {_processor()}".strip()}


def _processor() -> str:
    with suppress(OSError), Path("/proc/cpuinfo").open() as lines:
        facts = {key.strip(): fact.strip() for key, _, fact in (x.partition(":") for x in lines)}
        # A virtual machine's name may be as vague as "Xeon Processor"; the numbers are not.
        numbers = (
            f"{key} {facts[key]}" for key in ("cpu family", "model", "CPU part") if key in facts
        )
        return f"{facts.get('model name', '')} ({', '.join(numbers)})".strip()
    return platform.processor()


def assets(preset: Preset) -> list[Path]:
    """The inputs that a worker reads. The presets among them are loaded already."""
    loaded = {source.file for source in preset.sources}
    return [file for file in input_files(preset) if file not in loaded and stamp(file)]


def text_digests(preset: Preset) -> dict[str, str]:
    """The SHA-256 of the preset's text, and of each one that it extends or places."""
    return {
        source.label: hashlib.sha256(source.text.encode(errors="replace")).hexdigest()
        for source in preset.sources
        if source.text
    }


def fingerprint(options: Options, digests: Iterable[str]) -> str:
    """Equal for jobs that give equal files."""
    facts = [version.__version__, sorted(options.items()), list(digests)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]


def state(file: Path) -> tuple[str, object]:
    """Its digest and its stamp, which also shows a change that was undone."""
    try:
        return _state(file, stamp(file))
    except OSError as error:
        raise InputError(f"{shown_path(file)} cannot be read: {error.strerror}.") from None


@lru_cache(maxsize=1024)
def _state(file: Path, stamped: object) -> tuple[str, object]:
    return digest([file]), stamped


def digest(files: Iterable[Path]) -> str:
    """The SHA-256 of the files, one after another."""
    running = hashlib.sha256()
    for file in files:
        with file.open("rb", buffering=0) as stream:
            hashlib.file_digest(stream, lambda: running)
    return running.hexdigest()
