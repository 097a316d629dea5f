"""The parameters of a user's kernel, and what Python's values and options are to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from runnel import _native
from runnel._arrays import packed, unmasked
from runnel._errors import InputError
from runnel._options import whole_number

_MOST_AXES = 4
_MOST = 2**31 - 1

Sizes = int | Sequence[int]
Shape = Sizes | Mapping[str | None, Sizes]


@dataclass(frozen=True)
class Iterator:
    """An input of a kernel that takes no memory, and counts from `first` by `step`.

    A scalar is first + step * the element's place in row-major order. A vector has a component for
    each axis of the output: x runs along the last axis, y along the one before it, and so on.
    """

    first: ArrayLike = 0
    step: ArrayLike = 1


class Field(NamedTuple):
    """A parameter of a built-in type, or such a member of a struct."""

    name: str
    """Such as "x" or "body.position"."""
    dtype: DTypeLike
    axes: tuple[int, ...]
    """The last of its array: none for a scalar, one for a vector and two for a matrix."""
    parameter: int
    """Its parameter's place among the inputs, or the outputs."""
    may_iterate: bool


class Parameter(NamedTuple):
    name: str
    line: int
    fields: list[Field]
    type: str
    is_uniform: bool


def parameters(described: Sequence[Any]) -> list[Parameter]:
    found = []
    for place, (name, line, may_iterate, members, kind, is_uniform) in enumerate(described):
        fields = [
            Field(
                path,
                np.dtype(f"{word[0]}{int(word[1:]) // 8}").type,
                tuple(axes),
                place,
                may_iterate,
            )
            for path, word, axes in members
        ]
        found.append(Parameter(name, line, fields, kind, is_uniform))
    return found


def member(value: Any, field: Field) -> Any:
    """The field's part of what was given for its parameter."""
    for name in field.name.split(".")[1:]:
        try:
            value = value[name]
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"there is no member '{field.name}'; a struct is a dict or a structured array"
            ) from None
    return value


def on_host(value: object, field: Field) -> NDArray[Any]:
    name = f"'{field.name}'"
    if isinstance(value, Iterator):
        raise InputError(f"{name} cannot be an iterator: only 'in' scalars and vectors can")
    return packed(name, unmasked(name, value), field.dtype)


def first_and_step(iterator: Iterator, field: Field) -> list[_native.Array]:
    parts = [on_host(part, field) for part in (iterator.first, iterator.step)]
    if any(part.shape not in ((), field.axes) for part in parts):
        wanted = f"a number or {field.axes[0]} numbers" if field.axes else "a number"
        raise InputError(f"the first and step of '{field.name}' must each be {wanted}")
    return [_native.Array(np.full(field.axes, part)) for part in parts]


def nested(outputs: list[Parameter], values: list[Any]) -> dict[str, Any]:
    """From a value for each field to one for each output, in which a struct is a dict."""
    by_name: dict[str, Any] = {}
    fields = (field for output in outputs for field in output.fields)
    for field, value in zip(fields, values, strict=True):
        *structs, last = field.name.split(".")
        holder = by_name
        for name in structs:
            holder = holder.setdefault(name, {})
        holder[last] = value
    return by_name


def _extents(option: str, shape: Any) -> list[int]:
    sizes = shape if np.iterable(shape) else [shape]
    extents = [whole_number(f"a size in {option}", size, 0, _MOST) for size in sizes]
    if len(extents) > _MOST_AXES:
        raise InputError(f"{option} must be at most {_MOST_AXES} sizes, not {shape}")
    return extents


def job_settings(
    shape: Shape | None = None,
    axis: int | None = None,
    *,
    steps: int = 1,
    feed: Mapping[str, str] | None = None,
    groups: Sizes = (),
    block: Sizes = (),
    shared_bytes: int = 0,
) -> _native.KernelJob:
    """A job without its inputs."""
    job = _native.KernelJob()
    shapes = dict(shape) if isinstance(shape, Mapping) else {None: shape}
    if (domain := shapes.pop(None, None)) is not None:
        job.shape = _extents("shape", domain)
    job.shapes = {str(name): _extents("shape", sizes) for name, sizes in shapes.items()}
    if axis is not None:
        job.axis = whole_number("axis", axis, -_MOST_AXES, _MOST_AXES - 1)
    job.steps = whole_number("steps", steps, 1, _MOST)
    if feed is not None and not isinstance(feed, Mapping):
        raise TypeError(f"feed must be a dict from each output to its input, not {feed!r}")
    job.feeds = {fed: output for output, fed in (feed or {}).items()}
    if len(job.feeds) < len(feed or {}):
        raise InputError("feed names an input twice")
    job.groups = _extents("groups", groups)
    job.block = _extents("block", block)
    job.shared_bytes = whole_number("shared_bytes", shared_bytes, 0, _MOST)
    return job


JOB_OPTIONS = ("steps", "feed", "groups", "block", "shared_bytes")
"""Keywords of a call, unless the kernel has an input of that name."""
