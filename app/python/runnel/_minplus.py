"""One min-plus product."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from runnel import _native
from runnel._arrays import empty, readable
from runnel._errors import InputError
from runnel._options import Backend, context_options, float_dtype
from runnel._packing import require_matrix


def _factor(name: str, value: Any) -> NDArray[Any]:
    if hasattr(value, "tocsr"):
        raise TypeError(
            f"{name} is a sparse matrix, whose missing entries could be 0 or infinity; "
            "pass a dense one"
        )
    array = readable(name, value)
    require_matrix(name, array.shape)
    if hasattr(value, "mask") and np.ma.is_masked(value):
        return np.where(value.mask, np.inf, array)
    return array


def _bad_entry(name: str, factor: NDArray[Any]) -> InputError | None:
    is_valid = factor > -np.inf
    if is_valid.all():
        return None
    row, column = np.unravel_index(is_valid.argmin(), factor.shape)
    return InputError(f"{name}[{row}, {column}] is {factor[row, column]}; only inf means none")


def minplus(
    a: ArrayLike,
    b: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    backend: Backend = "auto",
    device: int = 0,
    threads: int = 0,
    memory: int | None = None,
) -> NDArray[np.floating]:
    """The min-plus product: c[i, j] is the least a[i, k] + b[k, j].

    The matrices may have any shapes that agree, and entries of any sign. Infinity means none, and
    so does a masked entry; 0 is a number like any other. NaN and -infinity raise InputError.

    `dtype` is float32 or float64: the type of the result, and that in which fractions are added.
    By default it is float32 only if both factors are. Whole numbers are added exactly, up to 2**53.
    `memory` is the most bytes of device memory to use.
    """
    options = context_options(backend, device, threads, memory)
    chosen = None if dtype is None else float_dtype(dtype)

    left, right = _factor("a", a), _factor("b", b)
    if left.shape[1] != right.shape[0]:
        raise InputError(
            f"a has shape {left.shape} and b has {right.shape}; b needs a row for each column of a"
        )
    if chosen is None:
        chosen = float_dtype(np.float32 if left.dtype == right.dtype == np.float32 else None)
    product = empty((left.shape[0], right.shape[1]), chosen)
    try:
        _native.minplus(left, right, product, options)
    except InputError as error:
        # The library counts rows from 1, as files do.
        raise _bad_entry("a", left) or _bad_entry("b", right) or error from None
    return product
