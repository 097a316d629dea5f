"""CUDA arrays of PyTorch and CuPy, which reach the native module through DLPack.

Their own library lays them out and allocates the results, so these are of the caller's kind.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from runnel import _native
from runnel._arrays import unmasked
from runnel._errors import InputError, UnsupportedError

GpuArray: TypeAlias = Any
"""A torch.Tensor or a cupy.ndarray. Neither library need be installed."""

_DLPACK_CUDA = (2, 13)  # Device memory, and managed memory.
_ALIGNMENT = 16  # Of the widest load that a kernel makes.


@cache
def _readable_type(stored: np.dtype[Any]) -> DTypeLike:
    fitting = (each for each in (np.uint8, np.float32, np.int32) if np.can_cast(stored, each))
    return next(fitting, np.float64)


class Gpu(ABC):
    """One GPU, as one library sees it during one call."""

    name: str
    """The library's module."""

    def __init__(self, device: int) -> None:
        self.module: Any = sys.modules[self.name]
        self.device = device
        self._stream = self.current_stream()

    @staticmethod
    @abstractmethod
    def device_of(array: Any) -> int | None:
        """None for one of the library's arrays that is on no GPU."""

    @abstractmethod
    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> GpuArray: ...

    @abstractmethod
    def dtype_of(self, array: GpuArray) -> np.dtype[Any]:
        """Or a wider one, where NumPy lacks the array's own."""

    @abstractmethod
    def holds(self, array: GpuArray, dtype: DTypeLike) -> bool:
        """Whether its memory has its values in just that type, so that it can be lent as it is."""

    @abstractmethod
    def packed(self, array: GpuArray, dtype: DTypeLike) -> GpuArray:
        """In that type and C order, and aligned. It is copied only if it is not so already."""

    @abstractmethod
    def upload(self, array: NDArray[Any]) -> GpuArray: ...

    @abstractmethod
    def download(self, array: GpuArray) -> NDArray[Any]: ...

    @abstractmethod
    def current_stream(self) -> int:
        """The library's own on this GPU, as a cudaStream_t."""

    @abstractmethod
    def capsule(self, array: GpuArray) -> object:
        """DLPack's description of an array, for which no stream is made to wait."""

    def lend(self, array: GpuArray) -> _native.Array:
        """The array where it lies, for a job that follows the current stream."""
        return _native.Array(self.capsule(array), self.device, self._stream)

    def operand(self, name: str, value: object) -> GpuArray:
        """An array of real numbers here. One on the host joins those that are here already."""
        array = value if is_on_gpu(value) else self.upload(unmasked(name, value))
        if self.dtype_of(array).kind not in "biuf":
            raise TypeError(f"{name} must hold real numbers, not {self.dtype_of(array)}")
        return array

    def numbers(self, array: GpuArray) -> GpuArray:
        """Packed, in the narrowest type that the native module reads which holds every value."""
        return self.packed(array, _readable_type(self.dtype_of(array)))

    def converted(self, name: str, array: GpuArray, dtype: DTypeLike) -> GpuArray:
        """As `packed`, but only a float may round, and none may overflow."""
        result = self.packed(array, dtype)
        if result is array:
            return result
        stored, wanted = self.dtype_of(array), np.dtype(dtype)
        if np.can_cast(stored, wanted) or (wanted.kind == "f" and stored.kind != "f"):
            return result
        if wanted.kind == "f":
            lost = self.module.isinf(result) & self.module.isfinite(array)
        else:
            lost = self.packed(result, np.float64) != self.packed(array, np.float64)
        if lost.any():
            raise InputError(f"{name} holds a value that does not fit {wanted}")
        return result

    def options(self, asked: _native.ContextOptions) -> _native.ContextOptions:
        """Where a job on this GPU's arrays runs, if the caller asked for no other place."""
        if asked.backend not in ("auto", "cuda"):
            raise UnsupportedError(
                f"backend={asked.backend!r} cannot reach a CUDA array; "
                "copy it to the host, or pass backend='cuda'"
            )
        if asked.device not in (0, self.device):
            raise InputError(f"the arrays are on GPU {self.device}, not on device={asked.device}")
        return _native.ContextOptions("cuda", self.device, asked.threads, asked.memory)


_torch_type: Callable[..., Any] = cache(
    lambda dtype: getattr(sys.modules["torch"], np.dtype(dtype).name)
)


@cache
def _numpy_type(dtype: Any) -> np.dtype[Any]:
    if dtype.is_complex:
        return np.dtype(np.complex128)
    if dtype.is_floating_point and sys.modules["torch"].finfo(dtype).bits < 32:
        return np.dtype(np.float32)
    return np.dtype(str(dtype).removeprefix("torch."))


class _Torch(Gpu):
    name = "torch"

    @staticmethod
    def device_of(array: Any) -> int | None:
        return array.get_device() if array.is_cuda else None

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> GpuArray:
        return self.module.empty(shape, dtype=_torch_type(dtype), device=self.device)

    def dtype_of(self, array: GpuArray) -> np.dtype[Any]:
        return _numpy_type(array.dtype)

    def holds(self, array: GpuArray, dtype: DTypeLike) -> bool:
        if array.layout is not self.module.strided:
            raise TypeError("a sparse tensor must be made dense, or passed as a SciPy matrix")
        return array.dtype is _torch_type(dtype) and not array.is_neg()

    def packed(self, array: GpuArray, dtype: DTypeLike) -> GpuArray:
        if array.requires_grad:
            array = array.detach()
        if not self.holds(array, dtype):
            array = array.to(_torch_type(dtype)).resolve_neg()
        array = array.contiguous()
        return array.clone() if array.data_ptr() % _ALIGNMENT else array

    def upload(self, array: NDArray[Any]) -> GpuArray:
        return self.module.from_numpy(array.copy()).to(f"cuda:{self.device}")

    def download(self, array: GpuArray) -> NDArray[Any]:
        return np.asarray(self.packed(array, self.dtype_of(array)).cpu())

    def current_stream(self) -> int:
        # The call that PyTorch's own compiler uses. torch.cuda.current_stream takes 5 µs longer.
        return int(self.module._C._cuda_getCurrentRawStream(self.device))

    def capsule(self, array: GpuArray) -> object:
        return self.module.to_dlpack(array)


class _CuPy(Gpu):
    name = "cupy"

    @staticmethod
    def device_of(array: Any) -> int | None:
        return int(array.data.device_id)

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> GpuArray:
        with self.module.cuda.Device(self.device):
            return self.module.empty(shape, dtype)

    def dtype_of(self, array: GpuArray) -> np.dtype[Any]:
        stored: np.dtype[Any] = array.dtype
        return stored

    def holds(self, array: GpuArray, dtype: DTypeLike) -> bool:
        size = array.itemsize
        return array.dtype == dtype and all(
            step >= 0 and step % size == 0 for step in array.strides
        )

    def packed(self, array: GpuArray, dtype: DTypeLike) -> GpuArray:
        with array.device:
            result = array.astype(dtype, order="C", copy=False)
            return result.copy() if result.data.ptr % _ALIGNMENT else result

    def upload(self, array: NDArray[Any]) -> GpuArray:
        with self.module.cuda.Device(self.device):
            return self.module.asarray(array)

    def download(self, array: GpuArray) -> NDArray[Any]:
        return np.asarray(array.get())

    def current_stream(self) -> int:
        return int(self.module.cuda.get_current_stream(self.device).ptr)

    def capsule(self, array: GpuArray) -> object:
        return array.__dlpack__(stream=-1)


@lru_cache
def _library_of(kind: type) -> type[Gpu] | None:
    for library, name in (_Torch, "Tensor"), (_CuPy, "ndarray"):
        if issubclass(kind, getattr(sys.modules.get(library.name), name, ())):
            return library
    return None


def is_on_gpu(value: Any) -> bool:
    if library := _library_of(value.__class__):
        return library.device_of(value) is not None
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in _DLPACK_CUDA


def gpu_of(*values: Any) -> Gpu | None:
    """The GPU and the library of the CUDA arrays among these values, if there is one."""
    gpu = None
    for value in values:
        library = _library_of(value.__class__)
        if library is None and is_on_gpu(value):
            raise TypeError(
                f"CUDA arrays must be PyTorch's or CuPy's, not {type(value).__name__}; "
                "torch.from_dlpack and cupy.from_dlpack make one without a copy"
            )
        if library is None or (device := library.device_of(value)) is None:
            continue
        if gpu is None:
            gpu = library(device)
        elif type(gpu) is not library:
            raise TypeError("a call takes CUDA arrays of PyTorch or of CuPy, not of both")
        elif device != gpu.device:
            raise InputError(f"one array is on GPU {gpu.device}, and one on {device}")
    return gpu
