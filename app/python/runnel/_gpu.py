"""CUDA arrays of PyTorch and CuPy, which reach the native module through DLPack.

Their own library lays them out and allocates the results, so these are of the caller's kind.
"""

import sys
from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from runnel import _native
from runnel._errors import DeviceError, InputError, UnsupportedError
from runnel._packing import unmasked

GpuArray: TypeAlias = Any
"""A torch.Tensor or a cupy.ndarray. Neither library need be installed."""

_DLPACK_CUDA = (2, 13)  # Device memory, and managed memory.
_ALIGNMENT = 16  # Of the widest load that a kernel makes.


def is_on_gpu(value: Any) -> bool:
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in _DLPACK_CUDA


class Gpu(ABC):
    """One GPU, as one library sees it."""

    def __init__(self, module: Any, device: int) -> None:
        self.module = module
        self.device = device

    @abstractmethod
    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> GpuArray: ...

    @abstractmethod
    def dtype_of(self, array: GpuArray) -> np.dtype[Any]:
        """Or a wider one, where NumPy lacks the array's own."""

    @abstractmethod
    def packed(self, array: GpuArray, dtype: DTypeLike) -> GpuArray:
        """In that type and C order, and aligned. It is copied only if it is not so already."""

    @abstractmethod
    def upload(self, array: NDArray[Any]) -> GpuArray: ...

    @abstractmethod
    def download(self, array: GpuArray) -> NDArray[Any]: ...

    @abstractmethod
    def stream(self) -> int:
        """The library's current stream on this GPU, as a cudaStream_t."""

    def lend(self, array: GpuArray) -> _native.Array:
        """A packed array, for a job that follows the current stream."""
        return _native.Array(array, self.device, self.stream())

    def operand(self, name: str, value: object) -> GpuArray:
        """An array of real numbers here. One on the host joins those that are here already."""
        array = value if is_on_gpu(value) else self.upload(unmasked(name, value))
        if self.dtype_of(array).kind not in "biuf":
            raise TypeError(f"{name} must hold real numbers, not {self.dtype_of(array)}")
        return array

    def numbers(self, array: GpuArray) -> GpuArray:
        """Packed, in the narrowest type that the native module reads which holds every value."""
        stored = self.dtype_of(array)
        fitting = (each for each in (np.uint8, np.float32, np.int32) if np.can_cast(stored, each))
        return self.packed(array, next(fitting, np.float64))

    def converted(self, name: str, array: GpuArray, dtype: DTypeLike) -> GpuArray:
        """As `packed`, but only a float may round, and none may overflow."""
        result, stored, wanted = self.packed(array, dtype), self.dtype_of(array), np.dtype(dtype)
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
        if not hasattr(_native, "gpu_paths"):
            raise DeviceError("CUDA arrays need a Runnel that was built with the CUDA toolkit")
        return _native.ContextOptions("cuda", self.device, asked.threads, asked.memory)


class _Torch(Gpu):
    def _type(self, dtype: DTypeLike) -> Any:
        return getattr(self.module, np.dtype(dtype).name)

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> GpuArray:
        return self.module.empty(shape, dtype=self._type(dtype), device=f"cuda:{self.device}")

    def dtype_of(self, array: GpuArray) -> np.dtype[Any]:
        if array.dtype.is_complex:
            return np.dtype(np.complex128)
        if array.dtype.is_floating_point and array.element_size() < 4:
            return np.dtype(np.float32)
        return np.dtype(str(array.dtype).removeprefix("torch."))

    def packed(self, array: GpuArray, dtype: DTypeLike) -> GpuArray:
        if array.layout != self.module.strided:
            raise TypeError("a sparse tensor must be made dense, or passed as a SciPy matrix")
        result = array.detach().to(self._type(dtype)).resolve_neg().contiguous()
        return result.clone() if result.data_ptr() % _ALIGNMENT else result

    def upload(self, array: NDArray[Any]) -> GpuArray:
        return self.module.from_numpy(array.copy()).to(f"cuda:{self.device}")

    def download(self, array: GpuArray) -> NDArray[Any]:
        return np.asarray(self.packed(array, self.dtype_of(array)).cpu())

    def stream(self) -> int:
        return int(self.module.cuda.current_stream(self.device).cuda_stream)


class _CuPy(Gpu):
    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> GpuArray:
        with self.module.cuda.Device(self.device):
            return self.module.empty(shape, dtype)

    def dtype_of(self, array: GpuArray) -> np.dtype[Any]:
        stored: np.dtype[Any] = array.dtype
        return stored

    def packed(self, array: GpuArray, dtype: DTypeLike) -> GpuArray:
        with array.device:
            result = array.astype(dtype, order="C", copy=False)
            return result.copy() if result.data.ptr % _ALIGNMENT else result

    def upload(self, array: NDArray[Any]) -> GpuArray:
        with self.module.cuda.Device(self.device):
            return self.module.asarray(array)

    def download(self, array: GpuArray) -> NDArray[Any]:
        return np.asarray(array.get())

    def stream(self) -> int:
        with self.module.cuda.Device(self.device):
            return int(self.module.cuda.get_current_stream().ptr)


def _gpu_of_one(array: Any) -> Gpu:
    device = array.__dlpack_device__()[1]
    for name, kind, library in ("torch", "Tensor", _Torch), ("cupy", "ndarray", _CuPy):
        if name in sys.modules and isinstance(array, getattr(sys.modules[name], kind)):
            return library(sys.modules[name], device)
    raise TypeError(
        f"CUDA arrays must be PyTorch's or CuPy's, not {type(array).__name__}; "
        "torch.from_dlpack and cupy.from_dlpack make one without a copy"
    )


def gpu_of(*values: object) -> Gpu | None:
    """The GPU and the library of the CUDA arrays among these values, if there is one."""
    gpus = [_gpu_of_one(value) for value in values if is_on_gpu(value)]
    for other in gpus[1:]:
        if type(other) is not type(gpus[0]):
            raise TypeError("a call takes CUDA arrays of PyTorch or of CuPy, not of both")
        if other.device != gpus[0].device:
            raise InputError(f"one array is on GPU {gpus[0].device}, and one on {other.device}")
    return gpus[0] if gpus else None
