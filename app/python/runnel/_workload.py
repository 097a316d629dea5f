"""A user's own kernels, shaders and CUDA sources, checked and timed on every back end."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from runnel import _native
from runnel._arrays import unmasked
from runnel._errors import DeviceError, InputError
from runnel._kernel import Kernel
from runnel._options import (
    REAL_BACKENDS,
    Backend,
    context_options,
    input_path,
    one_of,
    whole_number,
)
from runnel._parameters import JOB_OPTIONS, Iterator, job_settings
from runnel._stream import Stream

Rival = Kernel | str | os.PathLike[str]


def _source(rival: Rival, place: int) -> tuple[bytes, bytes, str]:
    if not isinstance(rival, Kernel):
        file = input_path(rival)
        return _native.read_kernel(file), os.fsencode(file), ""
    text, file, name, _ = rival._state
    return (
        text,
        os.fsencode(f"<kernel {place}>" if file == "<kernel>" and place else file),
        name or "",
    )


def _flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    """With a struct's members under such names as "body.mass"."""
    flat: dict[str, Any] = {}
    for name, given in values.items():
        value = given.numpy() if isinstance(given, Stream) else given
        if isinstance(value, np.ndarray) and value.dtype.names:
            value = {part: value[part] for part in value.dtype.names}
        if isinstance(value, Mapping):
            flat |= _flattened({f"{name}.{part}": value[part] for part in value})
        else:
            flat[name] = value
    return flat


def _lent(name: str, value: object) -> _native.Array:
    return _native.Array(np.asarray(unmasked(f"'{name}'", value), order="C"))


def _workload(
    rivals: tuple[Rival, ...],
    keywords: dict[str, Any],
    inputs: Mapping[str, Any] | None,
    expect: Mapping[str, Any] | None,
    tolerance: tuple[float, float],
) -> _native.KernelWorkload:
    if not rivals:
        raise TypeError("name a Kernel, or the path of a .kernel, .comp or .cu file")
    if not all(part >= 0 for part in tolerance):
        raise InputError(f"rtol and atol must be 0 or more, not {tolerance}")
    if not isinstance(expect, Mapping | None):
        raise TypeError("expect must be a dict of the outputs by name")
    options = {key: keywords.pop(key) for key in ("shape", "axis", *JOB_OPTIONS) if key in keywords}
    words, arrays = [], {}
    for name, value in _flattened({**keywords, **(inputs or {})}).items():
        if isinstance(value, Iterator):
            parts = np.broadcast_arrays(np.ravel(value.first), np.ravel(value.step))
            words.append(f"{name}=iter:" + ":".join(",".join(map(str, part)) for part in parts))
        elif isinstance(value, str | os.PathLike):
            words.append(f"{name}={os.fspath(value)}")
        else:
            words.append(f"{name}=an array")
            arrays[name] = _lent(name, value)
    expected = {name: _lent(name, value) for name, value in _flattened(expect or {}).items()}
    sources = [_source(rival, place) for place, rival in enumerate(rivals)]
    return _native.KernelWorkload(
        sources, job_settings(**options), words, arrays, expected, *tolerance
    )


def verify(
    *rivals: Rival,
    inputs: Mapping[str, Any] | None = None,
    expect: Mapping[str, Any] | None = None,
    rtol: float = 1e-4,
    atol: float = 1e-6,
    require: Backend | Iterable[Backend] = (),
    backend: Backend = "auto",
    device: int = 0,
    threads: int = 0,
    **values: Any,
) -> dict[str, Any]:
    """Checks each element of each rival's outputs on each back end, as `runnel verify` does.

    A rival is a Kernel, or the path of a .kernel, .comp or .cu file. They take the same inputs and
    options as a call, by name. An input may be a file's path too, and one that has an option's name
    goes in `inputs`. Outputs are held to `expect`, or else to the cpu's, or else to each other's.

    Returns that command's JSON, in which "failed" counts the disagreements. Raises DeviceError if
    nothing could be compared, or a back end that is in `require` is missing.
    """
    required = [
        one_of("require", name, REAL_BACKENDS)
        for name in ([require] if isinstance(require, str) else require)
    ]
    workload = _workload(rivals, values, inputs, expect, (rtol, atol))
    report: dict[str, Any] = json.loads(
        workload.verify(context_options(backend, device, threads), required)
    )
    if report["passed"] + report["failed"] == 0:
        reasons = (f"{result['backend']}: {result['reason']}" for result in report["results"])
        raise DeviceError("nothing was checked; " + "; ".join(reasons))
    return report


def bench(
    *rivals: Rival,
    inputs: Mapping[str, Any] | None = None,
    expect: Mapping[str, Any] | None = None,
    rtol: float = 1e-4,
    atol: float = 1e-6,
    sizes: Iterable[int] = (),
    budget: float = 1,
    backend: Backend = "auto",
    device: int = 0,
    threads: int = 0,
    **values: Any,
) -> dict[str, Any]:
    """Times what `verify` checks, as `runnel bench` does, and returns that command's JSON.

    Each measurement is repeated for `budget` seconds at most, at each of `sizes` if there are any.
    A result that is wrong has a "fault", and no times.
    """
    sweep = [whole_number("a size", size, 1, 2**31 - 1) for size in sizes]
    workload = _workload(rivals, values, inputs, expect, (rtol, atol))
    report: dict[str, Any] = json.loads(
        workload.bench(context_options(backend, device, threads), sweep, budget)
    )
    return report
