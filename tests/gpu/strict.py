"""Stands in for CuPy where there is no GPU: numpy underneath, with CuPy's refusals on top.

An array does not mix with numpy's or turn into one unasked, only what CuPy has can be called, new
memory holds rubbish, and every byte that crosses to or from the host is counted.
"""

import inspect
from functools import partial
from types import SimpleNamespace

import cupy
import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

MAKERS = ("empty", "zeros", "ones", "full", "arange", "array", "asarray")


class Array(NDArrayOperatorsMixin):
    def __init__(self, device, values):
        self.device, self.values = device, np.asarray(values)

    @property
    def data(self):
        return SimpleNamespace(ptr=self.values.ctypes.data if self.values.size else 0)

    def __array__(self, *_, **__):
        raise TypeError("a device's array was used as the host's")

    def __array_ufunc__(self, ufunc, method, *given, **options):
        if method != "__call__" or ufunc is np.matmul:  # the extra has no cuBLAS
            raise TypeError(f"{ufunc.__name__}.{method} is not there on a device")
        getattr(cupy, ufunc.__name__)
        return self.device.call(ufunc, given, options)

    def __array_function__(self, function, _types, given, options):
        theirs = getattr(cupy, function.__name__)
        if inspect.isfunction(theirs):
            inspect.signature(theirs).bind(*given, **options)
        if function.__name__ in MAKERS:
            return getattr(self.device, function.__name__)(*given, **options)
        return self.device.call(function, given, options)

    def __getattr__(self, name):
        if name.startswith("_") or not hasattr(cupy.ndarray, name):
            raise AttributeError(name)
        if name in ("tolist", "item"):
            return getattr(self.device.asnumpy(self), name)
        found = getattr(self.values, name)
        if not callable(found):
            return self.device.wrapped(found)
        if name == "searchsorted":
            return lambda sought, side="left": self.device.wrapped(found(sought.values, side))
        return lambda *given, **options: self.device.call(found, given, options)

    def __getitem__(self, index):
        return self.device.call(self.values.__getitem__, [index], {})

    def __setitem__(self, index, value):
        if isinstance(value, list | tuple):
            raise TypeError("a device's array cannot be filled from a list")
        self.device.call(self.values.__setitem__, [index, value], {})

    def __len__(self):
        return len(self.values)

    def __iter__(self):
        return (self[index] for index in range(len(self)))

    def __bool__(self):
        return bool(self.device.asnumpy(self))

    def __int__(self):
        return int(self.device.asnumpy(self))

    def __float__(self):
        return float(self.device.asnumpy(self))


class Arrays:
    """The module. One array of more than `room` bytes does not fit."""

    def __init__(self):
        self.room, self.uploaded, self.downloaded = np.inf, 0, 0
        for name in ("zeros", "ones", "full", "arange"):
            setattr(self, name, partial(self.make, getattr(np, name)))

    def make(self, function, *given, **options):
        return self.call(function, given, options)

    def empty(self, shape, dtype=float):
        made = np.empty(shape, dtype)
        made.reshape(-1).view(np.uint8)[:] = 0x42
        return self.wrapped(made)

    def asarray(self, values, dtype=None):
        made = np.array(values, dtype)
        assert made.dtype.kind in "biuf"
        self.uploaded += made.nbytes
        return self.wrapped(made)

    array = asarray

    def asnumpy(self, array):
        self.downloaded += array.values.nbytes
        return array.values.copy()

    def get_default_memory_pool(self):
        return SimpleNamespace(free_bytes=lambda: 0, used_bytes=lambda: 0)

    def call(self, function, given, options):
        options = {name: self.bare(value) for name, value in options.items()}
        with np.errstate(all="ignore"):
            return self.wrapped(function(*self.bare(given), **options))

    def bare(self, value):
        if isinstance(value, np.ndarray):
            raise TypeError("the host's array was mixed with a device's")
        if isinstance(value, list | tuple):
            return (list if isinstance(value, list) else tuple)(map(self.bare, value))
        return value.values if isinstance(value, Array) else value

    def wrapped(self, value):
        if isinstance(value, tuple):
            return tuple(map(self.wrapped, value))
        if not isinstance(value, np.ndarray | np.generic):
            return value
        if value.nbytes > self.room:
            raise cupy.cuda.memory.OutOfMemoryError(value.nbytes, 0)
        return Array(self, value)
