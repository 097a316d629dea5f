"""Host arrays for the jobs that read one type of number, row after row."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from runnel._arrays import readable
from runnel._errors import InputError


def unmasked(name: str, value: object) -> NDArray[Any]:
    """As `readable`, for a job to which a missing entry means nothing."""
    if hasattr(value, "mask") and np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries")
    return readable(name, value)


def require_matrix(name: str, shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise InputError(f"{name} must be a matrix, but its shape is {shape}")


def packed(name: str, array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """The array in C order and that type. Only a float may round, and none may overflow."""
    if array.dtype == dtype:
        return array.astype(dtype, order="C", copy=False)
    with np.errstate(all="ignore"):
        result: NDArray[Any] = array.astype(dtype, order="C", copy=False)
    if result.dtype.kind == "f":
        if array.dtype.kind != "f" or array.itemsize <= result.itemsize:
            return result
        lost = np.isinf(result) & np.isfinite(array)
    elif np.can_cast(array.dtype, result.dtype):
        return result
    else:
        lost = result != array
    if lost.any():
        raise InputError(f"{name} holds {array[lost][0]}, which does not fit {result.dtype}")
    return result
