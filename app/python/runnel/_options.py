"""The checks of the options that jobs share."""

import operator
import os
from collections.abc import Collection
from typing import Literal, SupportsIndex, get_args

import numpy as np
from numpy.typing import DTypeLike

from runnel._errors import InputError, alternatives
from runnel._native import ContextOptions

Backend = Literal["auto", "cuda", "gl-compute", "gl-fragment", "cpu"]
Method = Literal["auto", "dense", "sparse", "dijkstra", "bellman-ford"]

METHODS = get_args(Method)
_BACKENDS = get_args(Backend)
REAL_BACKENDS = _BACKENDS[1:]
_MOST_THREADS = 4096


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {alternatives(map(repr, choices))}, not {value!r}")
    return value


def whole_number(name: str, value: SupportsIndex, least: int, most: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not least <= number <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {number}")
    return number


def float_dtype(dtype: DTypeLike | None) -> np.dtype[np.floating]:
    """float32 or float64, which None also means."""
    chosen = np.dtype(dtype)
    if chosen not in (np.float32, np.float64):
        raise InputError(f"dtype must be float32 or float64, not {chosen}")
    return np.dtype(np.float32 if chosen == np.float32 else np.float64)


def input_path(path: str | os.PathLike[str]) -> str:
    """A missing file is a FileNotFoundError, as from open(). "-" is standard input."""
    name = os.fspath(path)
    if name != "-":
        os.stat(name)  # noqa: PTH116  # Path would take "" for this folder.
    return name


def context_options(
    backend: Backend, device: int = 0, threads: int = 0, memory: int | None = None
) -> ContextOptions:
    """Where a job is to run, as the native module takes it."""
    return ContextOptions(
        one_of("backend", backend, _BACKENDS),
        whole_number("device", device, 0, 2**31 - 1),
        whole_number("threads", threads, 0, _MOST_THREADS),
        0 if memory is None else whole_number("memory", memory, 1, 2**63 - 1),
    )
