"""Host arrays on their way to and from the native module."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from runnel import _native

# Asking how much memory is free reads several files, which small calls should not wait for.
_SURELY_FITS = 1 << 26


def readable(name: str, value: object) -> NDArray[Any]:
    """Real numbers in a type that the native module reads, copied only if they are in another."""
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        value = np.from_dlpack(value)
    array = np.asarray(value)
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind == "O" and array.ndim == 0:  # Such as a sparse matrix, or OpenCV's None for no rows.
        raise TypeError(f"{name} must be an array of numbers, not {type(array[()]).__name__}")
    if kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if kind == "f" and size not in (4, 8):
        return array.astype(np.float32 if size < 4 else np.float64)
    if not array.dtype.isnative or not array.flags.aligned:
        return array.astype(array.dtype.newbyteorder("="))
    return array


def require_memory(size: int) -> None:
    """Refuses a result of this many bytes now, where the kernel would end the process later."""
    if size > _SURELY_FITS:
        _native.require_host_memory("the result", size)


def empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array for the native module to fill."""
    require_memory(math.prod(shape) * np.dtype(dtype).itemsize)
    return np.empty(shape, dtype)
