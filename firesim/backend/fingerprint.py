"""Names a kernel's machine code by a hash of all that the code is made from.

That is its bytecode and parameters, every helper and constant that it reaches, the source of
firesim's compiler, and the versions of the others. File names, line numbers and comments in
kernels play no part. It is taken from the objects in memory, so no list of files can miss one.
"""

import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import source_hash
from itertools import compress
from opcode import opmap
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numpy as np

from firesim.backend import arguments
from firesim.backend.helpers import HELPERS

BACKEND = Path(__file__).parent
RUNTIME = {
    *("build", "builders", "cache", "fingerprint", "kernel", "loader"),
    *("precompile", "shipped", "threads"),
}
"""The modules here that shape no machine code. Any other counts as part of the compiler."""

PLAIN = {int, float, bool, str, bytes, type(None)}
IS_LOAD_GLOBAL = bytes(operation == opmap["LOAD_GLOBAL"] for operation in range(256))


def fingerprint(function: Callable[..., Any], target: str) -> str:
    """`target` describes the processor."""
    parameters = _described(arguments.parameters(function))
    return _hash(target, _compiler(), _function(function), parameters)


def compiler_files() -> list[Path]:
    names = sorted(os.listdir(BACKEND))  # noqa: PTH208 (a glob takes three times as long)
    return [BACKEND / name for name in names if name.endswith(".py") and name[:-3] not in RUNTIME]


@cache
def _compiler() -> str:
    files = compiler_files()
    numba = PathFinder.find_spec("numba")  # its version, without the time to import it
    if numba and numba.origin and (version := Path(numba.origin).with_name("_version.py")).exists():
        files.append(version)
    sources = source_hash(b"\0".join(file.read_bytes() for file in files))
    return _hash(sources.hex(), sys.version, np.__version__, llvmlite.__version__)


def _hash(*parts: str) -> str:
    return source_hash("\0".join(parts).encode()).hex()  # hashlib takes 3 ms to import


@cache
def _function(function: FunctionType) -> str:
    code = getattr(function, "written_code", function.__code__)  # `jit` replaces the code
    parts = [repr(HELPERS.get(function)), _code(code, function)]
    parts += map(_described, filter(None, (function.__defaults__, function.__kwdefaults__)))
    parts += [_reached(cell.cell_contents, code) for cell in function.__closure__ or ()]
    return _hash(*parts)


def _code(code: CodeType, function: FunctionType) -> str:
    """Every start pays for this, some hundreds of times, so it leaves the loops to C."""
    constants = code.co_consts
    if constants and constants[0] is function.__doc__:
        constants = None, *constants[1:]
    if CodeType in map(type, constants):
        constants = tuple(
            _code(one, function) if type(one) is CodeType else one for one in constants
        )
    parts = [code.co_code.hex(), *code.co_varnames, *code.co_names, repr(constants)]
    for value in map(function.__globals__.get, _globals_read(code)):  # None for a builtin
        parts.append("itself" if value is function else _reached(value, code))
    return "\0".join(parts)


def _globals_read(code: CodeType) -> Iterable[str]:
    if len(code.co_names) > 127:  # an operand may take more than its one byte
        import dis

        return {one.argval: 0 for one in dis.get_instructions(code) if "GLOBAL" in one.opname}
    operands = compress(code.co_code[1::2], code.co_code[::2].translate(IS_LOAD_GLOBAL))
    return dict.fromkeys([code.co_names[operand >> 1] for operand in operands])


def _reached(value: Any, code: CodeType, through: tuple[ModuleType, ...] = ()) -> str:
    """A value that `code` reads. Of a module, it can read only the attributes that it names."""
    if not isinstance(value, ModuleType):
        return _described(value)
    if value in through or not _is_ours(value.__name__):
        return value.__name__
    scope = vars(value)
    named = (name for name in code.co_names if name in scope)
    return _hash(*(name + _reached(scope[name], code, (*through, value)) for name in named))


def _is_ours(module: str) -> bool:
    """What comes from numpy or Python is covered by their versions."""
    package = module.partition(".")[0]
    return package != "numpy" and package not in sys.stdlib_module_names


def _described(value: Any) -> str:
    """Text that differs whenever the value does, and is the same in every process."""
    kind: type = type(value)
    if kind in PLAIN:
        return repr(value)
    if kind is FunctionType:  # a helper, or else an operation that the compiler knows
        return _function(value) if value in HELPERS else f"{value.__module__}.{value.__name__}"
    if isinstance(value, (np.generic, np.ndarray)):
        return f"{_dtype(value.dtype)}{value.shape}{value.tobytes().hex()}"
    if isinstance(value, np.dtype):
        return _dtype(value)
    if isinstance(value, type):
        return _class(value)
    if isinstance(value, (tuple, list)):
        return f"{_class(kind)}({','.join(map(_described, value))})"
    if isinstance(value, dict):
        return _described(list(value.items()))
    if isinstance(value, frozenset):
        return repr(sorted(map(_described, value)))
    if hasattr(value, "__name__"):  # a builtin, or one of numpy's
        return f"{getattr(value, '__module__', '')}.{value.__name__}"
    if hasattr(value, "__dict__"):
        state = {name: part for name, part in vars(value).items() if not name.startswith("__")}
        number = int(value) if isinstance(value, int) else None
        return _described((kind.__qualname__, number, state))
    return repr(value)


@cache
def _class(kind: type) -> str:
    if not _is_ours(kind.__module__):
        return kind.__qualname__
    public = {name: getattr(kind, name, None) for name in dir(kind) if not name.startswith("_")}
    if issubclass(kind, tuple):
        layouts = {
            name: member
            for name, member in arguments.members(kind).items()
            if isinstance(member, type | tuple)
        }
        fields = getattr(kind, "_fields", ())
        public |= {name: (at, layouts.get(name)) for at, name in enumerate(fields)}
        public["_defaults"] = getattr(kind, "_field_defaults", None)
    facts = {name: part for name, part in public.items() if not isinstance(part, property)}
    return _hash(kind.__qualname__, _described(facts))


@cache
def _dtype(dtype: np.dtype[Any]) -> str:
    if dtype.subdtype:
        return f"{_dtype(dtype.base)}{dtype.shape}"
    fields = (dtype.fields or {}).items()
    return _hash(dtype.str, *(f"{name}@{field[1]}:{_dtype(field[0])}" for name, field in fields))
