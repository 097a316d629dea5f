"""Many products of 4 x 4 matrices at once."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from runnel import _native
from runnel._arrays import empty, packed, unmasked
from runnel._errors import InputError
from runnel._gpu import GpuArray, gpu_of
from runnel._options import Backend, context_options


def _product_shape(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    for name, shape in ("a", a), ("b", b):
        if shape[-2:] != (4, 4):
            raise InputError(f"{name} has shape {shape}, not (..., 4, 4)")
    if a != b and 1 not in (math.prod(a[:-2]), math.prod(b[:-2])):
        raise InputError(
            f"a has shape {a} and b has {b}; they need the same shape, or one a single matrix"
        )
    return np.broadcast_shapes(a, b)


def mat4(
    a: ArrayLike,
    b: ArrayLike,
    *,
    pretransposed: bool = False,
    backend: Backend = "auto",
    device: int = 0,
    threads: int = 0,
    memory: int | None = None,
) -> NDArray[np.float32] | GpuArray:
    """`a @ b` in float32, for arrays of shape (..., 4, 4).

    The shapes are the same, or one side holds a single matrix that meets each of the other's.
    With `pretransposed`, `b` holds the transposes of the right factors. `memory` is the most bytes
    of device memory to use.
    """
    options = context_options(backend, device, threads, memory)
    if gpu := gpu_of(a, b):
        options = gpu.options(options)
        left = gpu.converted("a", gpu.operand("a", a), np.float32)
        right = gpu.converted("b", gpu.operand("b", b), np.float32)
        products = gpu.empty(_product_shape(tuple(left.shape), tuple(right.shape)), np.float32)
    else:
        left, right = unmasked("a", a), unmasked("b", b)
        products = empty(_product_shape(left.shape, right.shape), np.float32)
        left, right = packed("a", left, np.float32), packed("b", right, np.float32)
    lend = gpu.lend if gpu else _native.Array
    _native.mat4(lend(left), lend(right), lend(products), bool(pretransposed), options)
    return products
