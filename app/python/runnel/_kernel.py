"""A user's own kernels and reductions, as functions of arrays."""

import os
from itertools import chain, repeat
from typing import Any, Self

from runnel import _native
from runnel._arrays import empty
from runnel._errors import InputError
from runnel._gpu import Gpu, gpu_of, is_on_gpu
from runnel._options import REAL_BACKENDS, Backend, context_options, input_path, one_of
from runnel._parameters import (
    JOB_OPTIONS,
    Field,
    Iterator,
    Parameter,
    Shape,
    first_and_step,
    job_settings,
    member,
    nested,
    on_host,
    parameters,
)
from runnel._stream import Stream, Where


def _members(value: Any, parameter: Parameter) -> list[Any]:
    """A value for each field. Those on the host join any that are on a GPU."""
    if value is None:
        return [None] * len(parameter.fields)
    if isinstance(value, Stream):
        value = value.numpy()
    members = [member(value, field) for field in parameter.fields]
    if gpu := gpu_of(*members):
        names = (f"'{field.name}'" for field in parameter.fields)
        return list(map(gpu.operand, names, members))
    return members


def _one_or_all(results: list[Any]) -> Any:
    return tuple(results) if len(results) > 1 else results[0]


class Kernel:
    """A kernel, a reduction, or one and then the other, from text in Runnel's subset of GLSL.

    >>> double = Kernel("kernel void double_up(in float x, out float y) { y = 2 * x; }")
    >>> double(x=[1, 2, 3])
    array([2., 4., 6.], dtype=float32)

    The text holds one kernel, one reduce function, or a kernel and a reduce function for its one
    output. Otherwise `name` picks a function, or several to run in turn, as in "a,b". The back end
    "auto" takes a GPU, or else a software renderer, or else the cpu.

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
        """As `Kernel`, with the text of a file. That may be a .comp shader or .cu source too."""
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
        self._other_programs: dict[int | Where, _native.UserKernel] = {}
        self._is_own_source = self._program.is_own_source
        self._inputs = parameters(self._program.inputs)
        self._names = [parameter.name for parameter in self._inputs]
        self._options_of_a_call = set(JOB_OPTIONS) - set(self._names)
        self._signature = f"{self._program.name}({', '.join(self._names)})"
        self._outputs = parameters(self._program.outputs)
        self._input_fields = [field for each in self._inputs for field in each.fields]
        self._has_structs = any("." in field.name for field in self._input_fields)
        self._result_fields = [field for output in self._outputs for field in output.fields]

    def __repr__(self) -> str:
        return f"<runnel.Kernel {self._signature}>"

    def emit(self, backend: Backend) -> str:
        """The source that a back end compiles, with the names and comments of the text."""
        return self._program.emit(one_of("backend", backend, REAL_BACKENDS))

    def __call__(
        self,
        /,
        *values: object,
        shape: Shape | None = None,
        axis: int | None = None,
        **named: Any,
    ) -> Any:
        """Takes each `uniform`, `in` and gather array by name, or in their order.

        A vector is an array's last axis, and a mat4 its last two. A struct is a dict with a value
        for each member, or a structured array. An `in` may be one value, an array or an Iterator.

        shape
            Of the kernel's outputs. By default, the largest on each axis among the `in` arrays,
            or else that of the first gather array. A dict gives outputs their shapes by name, as a
            scatter array needs, and that of the others under None.
        axis
            Reduces along this axis, and not to one value.
        steps, feed
            Runs the kernels so many times. `feed={"after": "before"}` makes each step's output
            `after` the next one's input `before`.
        groups, block, shared_bytes
            The launch of a shader or a CUDA kernel.

        Returns the output, or a tuple of several: float32, int32 or uint32, and a struct as a dict.
        If any input is a Stream, so is each output. A shader or a CUDA kernel gives a dict of the
        buffers that it may write.
        """
        options = {}
        if not self._options_of_a_call.isdisjoint(named):
            options = {key: named.pop(key) for key in self._options_of_a_call & named.keys()}
        if named or len(values) != len(self._inputs):
            values = self._bind(values, named)
        is_plain = shape is None and axis is None and not options
        settings = None if is_plain else job_settings(shape, axis, **options)
        if Stream in map(type, values) and not self._is_own_source:
            return self._run_on_streams(values, settings)

        if self._has_structs:
            values = tuple(chain.from_iterable(map(_members, values, self._inputs)))
        gpu = gpu_of(*values)
        program = self._program_on(gpu) if gpu else self._program
        job = program.plan(list(map(self._lend, values, self._input_fields, repeat(gpu))), settings)
        shapes = program.result_shapes(job)
        allocate, lend = (gpu.empty, gpu.lend) if gpu else (empty, _native.Array)
        results = [
            allocate((*shapes[field.parameter], *field.axes), field.dtype)
            for field in self._result_fields
        ]
        program.run(job, list(map(lend, results)))
        if not gpu:
            results = [result if result.ndim else result[()] for result in results]
        if self._is_own_source:
            return nested(self._outputs, results)
        if len(results) == 1 and "." not in self._result_fields[0].name:
            return results[0]
        return _one_or_all(list(nested(self._outputs, results).values()))

    def _run_on_streams(
        self, values: tuple[object, ...], settings: _native.KernelJob | None
    ) -> Any:
        """In the streams' own context."""
        first, *others = (value for value in values if isinstance(value, Stream))
        where, (backend, device, _) = first._where, self._state[3]
        if any(other._where != where for other in others):
            raise InputError("the streams were made with different backend, device or threads")
        if backend != "auto" and (backend, device) != (first.device.backend, first.device.index):
            raise InputError(f"the kernel is for {backend}, and was given {first!r}")
        if where not in self._other_programs:
            self._other_programs[where] = self._program_for(context_options(*where))
        program = self._other_programs[where]

        inputs: list[Any] = []
        for value, parameter in zip(values, self._inputs, strict=True):
            if isinstance(value, Stream) and not parameter.is_uniform:
                inputs += [value._as(parameter)] * len(parameter.fields)
            else:
                parts = _members(value, parameter)
                if gpu_of(*parts):
                    raise InputError(
                        f"'{parameter.name}' is a CUDA array, which takes no Streams beside it"
                    )
                inputs += map(self._lend, parts, parameter.fields, repeat(None))
        streams = program.run(program.plan(inputs, settings), None)
        return _one_or_all(list(map(Stream._of, streams, self._outputs, repeat(where))))

    def _lend(
        self, value: Any, field: Field, gpu: Gpu | None
    ) -> float | _native.Array | list[_native.Array] | None:
        """A field's value as the native module takes it, copied only if need be."""
        if type(value) is float or (type(value) is int and abs(value) < 2**64):
            return value
        if gpu is None or not is_on_gpu(value):
            if value is None and self._is_own_source:
                return None
            if field.may_iterate and isinstance(value, Iterator):
                return first_and_step(value, field)
            return _native.Array(on_host(value, field))
        if gpu.holds(value, field.dtype):
            lent = gpu.lend(value)
            if self._program.can_borrow(field.parameter, lent):
                return lent
        name = f"'{field.name}'"
        return gpu.lend(gpu.converted(name, gpu.operand(name, value), field.dtype))

    def _program_on(self, gpu: Gpu) -> _native.UserKernel:
        if gpu.device not in self._other_programs:
            self._other_programs[gpu.device] = self._program_for(gpu.options(self._options))
        return self._other_programs[gpu.device]

    def _program_for(self, options: _native.ContextOptions) -> _native.UserKernel:
        text, file, name, _ = self._state
        return _native.UserKernel(text, os.fsencode(file), name or "", options)

    def _bind(self, values: tuple[object, ...], named: dict[str, object]) -> tuple[object, ...]:
        """The value of each input in turn."""
        names = self._names
        rest = names[len(values) :]
        if self._is_own_source and len(values) <= len(names):
            # The library knows which can be left out. The compiler may have dropped some others.
            unknown = [
                name for name in named if name not in rest and name.encode() not in self._state[0]
            ]
            if not unknown and not named.keys() & names[: len(values)]:
                return values + tuple(map(named.get, rest))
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
