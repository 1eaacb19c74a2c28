"""Builds the source archive, and from it a wheel that carries every kernel compiled.

Usage: python tools/wheel.py FOLDER. It runs on x86-64 Linux, and needs the `ld` of GNU binutils.
Objects are kept in firesim's cache, so a second build compiles only the kernels that have changed.
"""

import gc
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache as once
from multiprocessing import get_context
from pathlib import Path

import llvmlite.binding as llvm

from firesim import system
from firesim.backend import cache, linker, shipped
from firesim.backend.fingerprint import fingerprint
from firesim.backend.kernel import KERNELS
from firesim.backend.precompile import all_kernels
from firesim.backend.threads import MOST_BUILDERS

WINDOWS = "x86_64-w64-windows-gnu"
WINDOWS_IMPORTS = """IMPORTS
memcpy = msvcrt.dll.memcpy
memmove = msvcrt.dll.memmove
memset = msvcrt.dll.memset
___chkstk_ms = ntdll.dll.__chkstk
"""
NEIGHBOURS = 8  # kernels that a process takes at a time, since neighbours share helpers


def prepare_worker():
    os.environ["NUMBA_OPT"] = "0"  # `codegen` optimises each kernel once, whole
    from firesim.backend import codegen

    gc.disable()
    codegen.skip_running_code()
    codegen.compile_helpers_once()
    all_kernels()


def objects_of(name):
    """A kernel's symbol and object for each system and level."""
    from firesim.backend import codegen

    function, found = KERNELS[name].function, {}
    optimised = once(codegen.optimised_module)
    for level in shipped.LEVELS:
        target = linker.Target(linker.host().triple, level, shipped.UNCHECKED)
        symbol = f"cpu_{fingerprint(function, repr(target))}"  # as the loader names it

        def for_linux(given=(function, symbol, target), target=target):
            return target.machine().emit_object(optimised(*given).clone())

        def for_windows(given=(function, symbol, target), target=target):
            machine = llvm.Target.from_triple(WINDOWS).create_target_machine(
                target.cpu, target.features, opt=2, reloc="pic", codemodel="small"
            )
            module = optimised(*given).clone()
            module.triple, module.data_layout = WINDOWS, str(machine.target_data)
            return machine.emit_object(module)

        found["linux", level] = symbol, cache.fetch(symbol, for_linux)[1]
        found["win32", level] = symbol, cache.fetch(f"{WINDOWS}_{symbol}", for_windows)[1]
    return found


def link(library, objects):
    """`objects` has each kernel's symbol and object, by the kernel's name."""
    exports = {shipped.exported_name(name): symbol for name, (symbol, _) in objects.items()}
    files = {f"{symbol}.o": code for symbol, code in objects.values()}
    if library.suffix == ".dll":
        lines = [f"{name} = {symbol}\n" for name, symbol in exports.items()]
        files["kernels.def"] = f"{WINDOWS_IMPORTS}EXPORTS\n{''.join(lines)}".encode()
        options = ["-m", "i386pep", "--entry", "0", "--no-insert-timestamp"]
    else:
        options = ["-z", "noexecstack", *(f"--defsym={a}={b}" for a, b in exports.items())]
    library.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        command = ["ld", "-shared", "--strip-all", *options, "-o", library.absolute(), *files]
        subprocess.run(command, cwd=folder, check=True)


def add_libraries(package):
    """Compiles the kernels of the firesim that is imported, of which `package` is a copy."""
    names, workers = all_kernels(), min(system.cores(), MOST_BUILDERS)
    with ProcessPoolExecutor(workers, get_context("spawn"), prepare_worker) as pool:
        built = dict(zip(names, pool.map(objects_of, names, chunksize=NEIGHBOURS), strict=True))
    for kind in built[names[0]]:
        library = shipped.library_file(package, *kind)
        if library.name != shipped.library_file(shipped.PACKAGE, *kind).name:
            sys.exit(f"The archive's source differs from that in {shipped.PACKAGE}.")
        link(library, {name: objects[kind] for name, objects in built.items()})


def main(folder):
    def build(kind, source, output):
        command = [sys.executable, "-P", "-m", "build", "--no-isolation", kind, source]
        subprocess.run([*command, "--outdir", output], check=True)

    with tempfile.TemporaryDirectory() as name:
        stage = Path(name)
        build("--sdist", shipped.PACKAGE.parent, stage)
        (archive,) = stage.iterdir()
        subprocess.run(["tar", "--extract", "--file", archive], cwd=stage, check=True)
        source = stage / archive.name.removesuffix(".tar.gz")
        add_libraries(source / "firesim")
        build("--wheel", source, folder)
        shutil.copy(archive, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
