"""Builds the source archive, and from it a wheel that carries every kernel compiled.

Usage: python tools/wheel.py FOLDER [--host]. With --host it has only the kernels for this machine.
It runs on x86-64 Linux, and needs the `ld` of GNU binutils.
The kernels for Linux on Arm also need `aarch64-linux-gnu-ld`, and are left out without it.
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
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import llvmlite.binding as llvm

from firesim import system
from firesim.backend import cache, linker, shipped
from firesim.backend.fingerprint import fingerprint
from firesim.backend.kernel import KERNELS
from firesim.backend.precompile import all_kernels
from firesim.backend.threads import MOST_BUILDERS

WINDOWS, ARM = "x86_64-w64-windows-gnu", "aarch64-unknown-linux-gnu"
ARM_LEVEL, ARM_LINKER = "armv8-a", "aarch64-linux-gnu-ld"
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
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    codegen.skip_running_code()
    codegen.compile_helpers_once()
    all_kernels()


def kinds_of_library(only_host):
    """The system, level and triple of each."""
    linux = linker.host().triple
    if only_host:
        return [("linux", shipped.cpu_level() or "x86-64-v3", linux)]
    systems, levels = {"linux": linux, "win32": WINDOWS}, shipped.LEVELS.keys() - {ARM_LEVEL}
    kinds = [(name, level, triple) for level in sorted(levels) for name, triple in systems.items()]
    if shutil.which(ARM_LINKER):
        return [*kinds, ("linux", ARM_LEVEL, ARM)]
    print(f"There is no {ARM_LINKER}, so this wheel will have no kernels for Arm.")
    return kinds


def objects_of(kinds, name):
    """A kernel's symbol and object for each system and level."""
    from firesim.backend import codegen

    function, found = KERNELS[name].function, {}
    optimised = once(codegen.optimised_module)

    def emitted(symbol, target, triple):
        machine = llvm.Target.from_triple(triple).create_target_machine(
            target.cpu, target.features, opt=2, reloc="pic", codemodel="small"
        )
        module = optimised(function, symbol, target).clone()
        module.triple, module.data_layout = triple, str(machine.target_data)
        return (target.machine() if triple == linker.host().triple else machine).emit_object(module)

    for platform, level, triple in kinds:
        # Windows takes the code that was optimised for Linux.
        target = linker.Target.of_level(ARM if triple == ARM else linker.host().triple, level)
        symbol = f"cpu_{fingerprint(function, repr(target))}"
        # An object that this machine could load is kept where the loader will find it.
        file = symbol if triple == linker.host().triple else f"{triple}_{symbol}"
        code = cache.fetch(file, partial(emitted, symbol, target, triple))[1]
        found[platform, level] = symbol, code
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
        ld = ARM_LINKER if library.name.startswith(ARM_LEVEL) else "ld"
        command = [ld, "-shared", "--strip-all", *options, "-o", library.absolute(), *files]
        subprocess.run(command, cwd=folder, check=True)


def add_libraries(package, kinds):
    """Compiles the kernels of the firesim that is imported, of which `package` is a copy."""
    names, workers = all_kernels(), min(system.cores(), MOST_BUILDERS)
    with ProcessPoolExecutor(workers, get_context("spawn"), prepare_worker) as pool:
        objects = pool.map(partial(objects_of, kinds), names, chunksize=NEIGHBOURS)
        built = dict(zip(names, objects, strict=True))
    for kind in built[names[0]]:
        library = shipped.library_file(package, *kind)
        if library.name != shipped.library_file(shipped.PACKAGE, *kind).name:
            sys.exit(f"The archive's source differs from that in {shipped.PACKAGE}.")
        link(library, {name: own[kind] for name, own in built.items()})


def main(folder, *options):
    def build(kind, source, output):
        command = [sys.executable, "-P", "-m", "build", "--no-isolation", kind, source]
        subprocess.run([*command, "--outdir", output], check=True)

    with tempfile.TemporaryDirectory() as name:
        stage = Path(name)
        build("--sdist", shipped.PACKAGE.parent, stage)
        (archive,) = stage.iterdir()
        subprocess.run(["tar", "--extract", "--file", archive], cwd=stage, check=True)
        source = stage / archive.name.removesuffix(".tar.gz")
        add_libraries(source / "firesim", kinds_of_library("--host" in options))
        build("--wheel", source, folder)
        shutil.copy(archive, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
