"""A user's own kernels and reductions, as functions of arrays."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from runnel import _native
from runnel._arrays import empty, packed, unmasked
from runnel._errors import InputError
from runnel._gpu import Gpu, gpu_of, is_on_gpu
from runnel._options import Backend, context_options, input_path, whole_number

_MOST_AXES = 4
_WORD_TYPES = {"f32": np.float32, "i32": np.int32, "u32": np.uint32}


@dataclass(frozen=True)
class Iterator:
    """An input of a kernel that takes no memory, and counts from `first` by `step`.

    A scalar is first + step * the element's place in row-major order. A vector has a component for
    each axis of the output: x runs along the last axis, y along the one before it, and so on.
    """

    first: ArrayLike = 0
    step: ArrayLike = 1


class _Field(NamedTuple):
    """A parameter of a built-in type, or such a member of a struct."""

    name: str
    """Such as "x" or "body.position"."""
    dtype: DTypeLike
    axes: tuple[int, ...]
    """The last of its array: none for a scalar, one for a vector and two for a matrix."""
    parameter: int
    """Its parameter's place among the inputs, or the outputs."""
    may_iterate: bool


class _Parameter(NamedTuple):
    name: str
    line: int
    fields: list[_Field]


def _parameters(described: list[Any]) -> list[_Parameter]:
    parameters = []
    for place, (name, line, may_iterate, members) in enumerate(described):
        fields = [
            _Field(path, _WORD_TYPES[kind], tuple(axes), place, may_iterate)
            for path, kind, axes in members
        ]
        parameters.append(_Parameter(name, line, fields))
    return parameters


def _member(value: Any, field: _Field) -> Any:
    """The field's part of what was given for its parameter."""
    for name in field.name.split(".")[1:]:
        try:
            value = value[name]
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"there is no member '{field.name}'; a struct is a dict or a structured array"
            ) from None
    return value


def _members(value: Any, parameter: _Parameter) -> list[Any]:
    """A value for each field. Those on the host join any that are on a GPU."""
    members = [_member(value, field) for field in parameter.fields]
    if gpu := gpu_of(*members):
        names = (f"'{field.name}'" for field in parameter.fields)
        return list(map(gpu.operand, names, members))
    return members


def _on_host(value: object, field: _Field) -> NDArray[Any]:
    name = f"'{field.name}'"
    if isinstance(value, Iterator):
        raise InputError(f"{name} cannot be an iterator: only 'in' scalars and vectors can")
    return packed(name, unmasked(name, value), field.dtype)


def _first_and_step(iterator: Iterator, field: _Field) -> list[_native.Array]:
    parts = [_on_host(part, field) for part in (iterator.first, iterator.step)]
    if any(part.shape not in ((), field.axes) for part in parts):
        wanted = f"a number or {field.axes[0]} numbers" if field.axes else "a number"
        raise InputError(f"the first and step of '{field.name}' must each be {wanted}")
    return [_native.Array(np.full(field.axes, part)) for part in parts]


def _nested(outputs: list[_Parameter], values: list[Any]) -> Any:
    """From a value for each field to one for each output, in which a struct is a dict."""
    if len(values) == 1 and outputs[0].fields[0].name == outputs[0].name:
        return values[0]
    by_name: dict[str, Any] = {}
    fields = (field for output in outputs for field in output.fields)
    for field, value in zip(fields, values, strict=True):
        *structs, last = field.name.split(".")
        holder = by_name
        for name in structs:
            holder = holder.setdefault(name, {})
        holder[last] = value
    results = tuple(by_name.values())
    return results if len(results) > 1 else results[0]


def _extents(shape: Any) -> list[int]:
    sizes = shape if np.iterable(shape) else [shape]
    extents = [whole_number("a size in shape", size, 0, 2**31 - 1) for size in sizes]
    if len(extents) > _MOST_AXES:
        raise InputError(f"shape must be at most {_MOST_AXES} sizes, not {shape}")
    return extents


class Kernel:
    """A kernel, a reduction, or one and then the other, from text in Runnel's subset of GLSL.

    >>> double = Kernel("kernel void double_up(in float x, out float y) { y = 2 * x; }")
    >>> double(x=[1, 2, 3])
    array([2., 4., 6.], dtype=float32)

    The text holds one kernel, one reduce function, or a kernel and a reduce function for its one
    output. Otherwise `name` picks a function to run on its own. The back end "auto" takes a GPU,
    or else a software renderer; "cpu" runs no kernels.

    A mistake in the text raises InputError as "file:line: cause". The device's compiler sees the
    text at the first call, and later calls reuse its code, so keep a Kernel that is called often.
    """

    def __init__(
        self,
        text: str,
        *,
        name: str | None = None,
        backend: Backend = "auto",
        device: int = 0,
        threads: int = 0,
    ) -> None:
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}; see Kernel.from_file")
        if "(" not in text and "\n" not in text:
            raise InputError(f"{text!r} declares no function; for a path, use Kernel.from_file")
        self.__setstate__((text.encode(), "<kernel>", name, (backend, device, threads)))

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        *,
        name: str | None = None,
        backend: Backend = "auto",
        device: int = 0,
        threads: int = 0,
    ) -> Self:
        """As `Kernel`, with the text of a file."""
        file = input_path(path)
        kernel = cls.__new__(cls)
        kernel.__setstate__((_native.read_kernel(file), file, name, (backend, device, threads)))
        return kernel

    def __getstate__(self) -> object:
        return self._state

    def __setstate__(self, state: tuple[bytes, str, str | None, tuple[Backend, int, int]]) -> None:
        self._state = state
        _, self._file, name, where = state
        if name is not None and not isinstance(name, str):
            raise TypeError(f"name must be a str, not {name!r}")
        self._options = context_options(*where)
        self._program = self._program_for(self._options)
        self._gpu_programs: dict[int, _native.UserKernel] = {}
        self._name = self._program.kernel or self._program.reduction
        self._inputs = _parameters(self._program.inputs)
        self._names = [parameter.name for parameter in self._inputs]
        self._signature = f"{self._name}({', '.join(self._names)})"
        self._outputs = _parameters(self._program.outputs)
        self._input_fields = [field for each in self._inputs for field in each.fields]
        self._has_structs = any("." in field.name for field in self._input_fields)
        self._result_fields = [field for output in self._outputs for field in output.fields]

    def __repr__(self) -> str:
        return f"<runnel.Kernel {self._signature}>"

    def __call__(
        self,
        /,
        *values: object,
        shape: int | Sequence[int] | None = None,
        axis: int | None = None,
        **named: object,
    ) -> Any:
        """Takes each `uniform`, `in` and gather array by name, or in their order.

        A vector is an array's last axis, and a mat4 its last two. A struct is a dict with a value
        for each member, or a structured array. An `in` may be one value, an array or an Iterator.

        shape
            Of the kernel's outputs. By default, the largest on each axis among the `in` arrays,
            or else that of the first gather array.
        axis
            Reduces along this axis, and not to one value.

        Returns the output, or a tuple of several: float32, int32 or uint32, and a struct as a dict.
        """
        if named or len(values) != len(self._inputs):
            values = self._bind(values, named)
        if shape is not None and not self._program.kernel:
            raise InputError(f"shape is for a kernel, and {self._name} is a reduction")
        if axis is not None and not self._program.reduction:
            raise InputError(f"axis is for a reduction, and {self._name} is a kernel")
        extents = None if shape is None else _extents(shape)
        if axis is not None:
            axis = whole_number("axis", axis, -_MOST_AXES, _MOST_AXES - 1)

        if self._has_structs:
            values = tuple(chain.from_iterable(map(_members, values, self._inputs)))
        gpu = gpu_of(*values)
        program = self._program_on(gpu) if gpu else self._program
        inputs = list(map(self._lend, values, self._input_fields, repeat(gpu)))
        job = program.plan(inputs, extents, axis)
        sizes = job.result_shape()
        allocate, lend = (gpu.empty, gpu.lend) if gpu else (empty, _native.Array)
        results = [allocate((*sizes, *field.axes), field.dtype) for field in self._result_fields]
        program.run(job, list(map(lend, results)))
        if not gpu and not sizes:
            results = [result if result.ndim else result[()] for result in results]
        return _nested(self._outputs, results)

    def _lend(
        self, value: Any, field: _Field, gpu: Gpu | None
    ) -> float | _native.Array | list[_native.Array]:
        """A field's value as the native module takes it, copied only if need be."""
        if type(value) is float or (type(value) is int and abs(value) < 2**64):
            return value
        if gpu is None or not is_on_gpu(value):
            if field.may_iterate and isinstance(value, Iterator):
                return _first_and_step(value, field)
            return _native.Array(_on_host(value, field))
        if gpu.holds(value, field.dtype):
            lent = gpu.lend(value)
            if self._program.can_borrow(field.parameter, lent):
                return lent
        name = f"'{field.name}'"
        return gpu.lend(gpu.converted(name, gpu.operand(name, value), field.dtype))

    def _program_on(self, gpu: Gpu) -> _native.UserKernel:
        if gpu.device not in self._gpu_programs:
            self._gpu_programs[gpu.device] = self._program_for(gpu.options(self._options))
        return self._gpu_programs[gpu.device]

    def _program_for(self, options: _native.ContextOptions) -> _native.UserKernel:
        text, file, name, _ = self._state
        return _native.UserKernel(text, os.fsencode(file), name or "", options)

    def _bind(self, values: tuple[object, ...], named: dict[str, object]) -> tuple[object, ...]:
        """The value of each input in turn."""
        names = self._names
        rest = names[len(values) :]
        if len(values) + len(named) == len(names):
            try:
                return values + tuple(map(named.__getitem__, rest))
            except KeyError:
                pass  # What follows says which name is wrong.
        if len(values) > len(names):
            raise TypeError(f"{self._signature} takes {len(names)} inputs, not {len(values)}")
        for name in named:
            if name not in names:
                is_option = name in ("backend", "device", "threads")
                hint = ", which is chosen when a Kernel is made" if is_option else ""
                raise TypeError(f"{self._signature} has no input '{name}'{hint}")
            if name not in rest:
                raise TypeError(f"'{name}' is given twice")
        name, line, *_ = next(each for each in self._inputs if each.name in set(rest) - set(named))
        hint = "; that keyword is an option, so pass it by position"
        raise TypeError(
            f"{self._file}:{line}: nothing is given for '{name}'"
            + (hint if name in ("shape", "axis") else "")
        )
