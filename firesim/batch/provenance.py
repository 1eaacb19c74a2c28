"""What a job's bytes depend on, and the digests by which to tell that neither has changed."""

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
from firesim.paths import shown_path
from firesim.preset import Preset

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


def images(preset: Preset) -> list[Path]:
    read = {source.file for source in preset.sources}
    return [file for file in preset.files if file not in read]


def inputs(preset: Preset) -> dict[str, str]:
    """The SHA-256 of the preset's text, of each one that it extends, and of each image."""
    digests = {
        source.label: hashlib.sha256(source.text.encode(errors="replace")).hexdigest()
        for source in preset.sources
        if source.text
    }
    return digests | {shown_path(image): image_state(image)[0] for image in images(preset)}


def fingerprint(options: Options, digests: Iterable[str]) -> str:
    """Equal for jobs that give equal files."""
    facts = [version.__version__, sorted(options.items()), list(digests)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]


def image_state(image: Path) -> tuple[str, int]:
    """Its digest and its time, which also shows a change that was undone."""
    try:
        status = image.stat()
        state = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return _remembered_digest(image, state), status.st_mtime_ns
    except OSError as error:
        raise InputError(f"{shown_path(image)} cannot be read: {error.strerror}.") from None


@lru_cache(maxsize=1024)
def _remembered_digest(image: Path, _state: object) -> str:
    return digest([image])


def digest(files: Iterable[Path]) -> str:
    """The SHA-256 of the files, one after another."""
    running = hashlib.sha256()
    for file in files:
        with file.open("rb", buffering=0) as stream:
            while block := stream.read(1 << 16):
                running.update(block)
    return running.hexdigest()
