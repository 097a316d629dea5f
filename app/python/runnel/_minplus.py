"""One min-plus product."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from runnel import _native
from runnel._arrays import empty, readable, require_matrix
from runnel._errors import InputError
from runnel._gpu import Gpu, GpuArray, gpu_of, is_on_gpu
from runnel._options import Backend, context_options, float_dtype


def _factor(name: str, value: Any) -> NDArray[Any]:
    if hasattr(value, "tocsr"):
        raise TypeError(
            f"{name} is a sparse matrix, whose missing entries could be 0 or infinity; "
            "pass a dense one"
        )
    array = readable(name, value)
    if hasattr(value, "mask") and np.ma.is_masked(value):
        return np.where(value.mask, np.inf, array)
    return array


def _bad_entry(name: str, factor: NDArray[Any]) -> InputError | None:
    is_valid = factor > -np.inf
    if is_valid.all():
        return None
    row, column = np.unravel_index(is_valid.argmin(), factor.shape)
    return InputError(f"{name}[{row}, {column}] is {factor[row, column]}; only inf means none")


def _result(
    a: tuple[int, ...],
    b: tuple[int, ...],
    types: tuple[np.dtype[Any], ...],
    chosen: np.dtype[Any] | None,
) -> tuple[tuple[int, int], np.dtype[Any]]:
    """The product's shape and type, from those of the factors."""
    require_matrix("a", a)
    require_matrix("b", b)
    if a[1] != b[0]:
        raise InputError(f"a has shape {a} and b has {b}; b needs a row for each column of a")
    if chosen is None:
        chosen = float_dtype(np.float32 if all(each == np.float32 for each in types) else None)
    return (a[0], b[1]), chosen


def _on_gpu(
    gpu: Gpu, a: object, b: object, chosen: np.dtype[Any] | None, options: _native.ContextOptions
) -> GpuArray:
    left, right = (
        gpu.operand(name, value if is_on_gpu(value) else _factor(name, value))
        for name, value in (("a", a), ("b", b))
    )
    types = gpu.dtype_of(left), gpu.dtype_of(right)
    product = gpu.empty(*_result(tuple(left.shape), tuple(right.shape), types, chosen))
    factors = gpu.lend(gpu.numbers(left)), gpu.lend(gpu.numbers(right))
    _native.minplus(*factors, gpu.lend(product), options)
    return product


def minplus(
    a: ArrayLike,
    b: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    backend: Backend = "auto",
    device: int = 0,
    threads: int = 0,
    memory: int | None = None,
) -> NDArray[np.floating] | GpuArray:
    """The min-plus product: c[i, j] is the least a[i, k] + b[k, j].

    The matrices may have any shapes that agree, and entries of any sign. Infinity means none, and
    so does a masked entry; 0 is a number like any other. NaN and -infinity raise InputError.

    `dtype` is float32 or float64: the type of the result, and that in which fractions are added.
    By default it is float32 only if both factors are. Whole numbers are added exactly, up to 2**53,
    and so are decimals of up to nine places if the result is float64.
    `memory` is the most bytes of device memory to use.
    """
    options = context_options(backend, device, threads, memory)
    chosen = None if dtype is None else float_dtype(dtype)
    if gpu := gpu_of(a, b):
        return _on_gpu(gpu, a, b, chosen, gpu.options(options))

    left, right = _factor("a", a), _factor("b", b)
    product = empty(*_result(left.shape, right.shape, (left.dtype, right.dtype), chosen))
    try:
        _native.minplus(_native.Array(left), _native.Array(right), _native.Array(product), options)
    except InputError as error:
        # The library counts rows from 1, as files do.
        raise _bad_entry("a", left) or _bad_entry("b", right) or error from None
    return product
