"""Arrays that stay on a device between the calls of kernels, and pictures as arrays."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from runnel import _native
from runnel._arrays import empty, unmasked
from runnel._devices import Device
from runnel._errors import InputError
from runnel._options import Backend, context_options, input_path, whole_number
from runnel._parameters import Parameter, nested, on_host, parameters

Where = tuple[Backend, int, int]


class Stream:
    """An array on a device. A Kernel that is given one gives Streams back, and copies nothing.

    >>> numbers = Stream([1, 2, 3], "float")
    >>> double = Kernel("kernel void double_up(in float x, out float y) { y = 2 * x; }")
    >>> double(double(numbers)).numpy()
    array([ 4.,  8., 12.], dtype=float32)

    `element` is its type in a kernel, such as "vec4". By default it is float, int or uint, as the
    values are. A kernel that takes another type has a copy made, once. A Stream never changes.
    """

    def __init__(
        self,
        values: ArrayLike,
        element: str | None = None,
        *,
        backend: Backend = "auto",
        device: int = 0,
        threads: int = 0,
    ) -> None:
        array = unmasked("values", values)
        element = element or {"f": "float", "u": "uint"}.get(array.dtype.kind, "int")
        (kind,) = parameters([_native.describe_type(element)])
        lent = _native.Array(on_host(array, kind.fields[0]._replace(name="values")))
        where = (backend, device, threads)
        self._take(_native.UserStream(element, lent, context_options(*where)), kind, where)

    @classmethod
    def _of(cls, native: _native.UserStream, kind: Parameter, where: Where) -> Self:
        stream = cls.__new__(cls)
        stream._take(native, kind, where)
        return stream

    def _take(self, native: _native.UserStream, kind: Parameter, where: Where) -> None:
        self._native, self._kind, self._where = native, kind, where
        self._copies: dict[str, Stream] = {}

    @property
    def element(self) -> str:
        """Its type in a kernel."""
        return self._kind.type

    @property
    def shape(self) -> tuple[int, ...]:
        """That of `numpy()`. A stream of structs has no axes for their members."""
        return (*self._native.extents, *(() if self._is_struct else self._kind.fields[0].axes))

    @property
    def device(self) -> Device:
        """Where it lies."""
        return Device(**self._native.device)

    @property
    def _is_struct(self) -> bool:
        return "." in self._kind.fields[0].name

    def numpy(self) -> Any:
        """A copy on the host. For structs it is a dict, with an array for each member."""
        extents = self._native.extents
        arrays = [empty((*extents, *field.axes), field.dtype) for field in self._kind.fields]
        self._native.read(list(map(_native.Array, arrays)))
        return nested([self._kind], arrays)[self._kind.name]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self._is_struct:
            raise TypeError(f"a stream of {self.element} is an array a member; see numpy()")
        if copy is False:
            raise ValueError("a Stream lies on its device, so an array of it is a copy")
        return np.asarray(self.numpy(), dtype)

    def __reduce__(self) -> Any:
        raise TypeError("a Stream lies on its device; pickle its numpy()")

    def __repr__(self) -> str:
        return f"<runnel.Stream of {self.element}, shape {self.shape}, on {self.device.backend}>"

    def _as(self, parameter: Parameter) -> _native.UserStream:
        """Its elements as the parameter takes them."""
        if parameter.type == self.element:
            return self._native
        if self._is_struct or "." in parameter.fields[0].name:
            raise InputError(f"'{parameter.name}' takes {parameter.type}, not {self.element}")
        if parameter.type not in self._copies:
            backend, device, threads = self._where
            self._copies[parameter.type] = Stream(
                self, parameter.type, backend=backend, device=device, threads=threads
            )
        return self._copies[parameter.type]._native


def read_image(path: str | os.PathLike[str], channels: int | None = None) -> NDArray[np.float32]:
    """A PNG as rows of columns of numbers from 0 to 1.

    `channels` makes it grey (1), grey and alpha (2), RGB (3) or RGBA (4), as a last axis. With 0 it
    is grey, and has no such axis. By default it has the file's own, and no axis for grey.
    """
    count = None if channels is None else whole_number("channels", channels, 0, 4)
    return _native.read_image(input_path(path), count)


def write_image(path: str | os.PathLike[str], image: ArrayLike) -> None:
    """Writes such an array as a PNG. Floats are clamped to 0 to 1, and integers are levels."""
    array = unmasked("image", image)
    lent = np.ascontiguousarray(array, np.float32 if array.dtype == bool else array.dtype)
    _native.write_image(os.fspath(path), _native.Array(lent))
