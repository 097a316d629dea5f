from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

version: str

class ContextOptions:
    def __init__(self, backend: str, device: int, threads: int, memory: int) -> None: ...
    @property
    def backend(self) -> str: ...
    @property
    def device(self) -> int: ...
    @property
    def threads(self) -> int: ...
    @property
    def memory(self) -> int: ...

class Array:
    def __init__(self, array: Any, gpu: int | None = None, stream: int = 0) -> None: ...

class Graph:
    @property
    def vertex_count(self) -> int: ...
    @property
    def edge_count(self) -> int: ...
    @property
    def directed(self) -> bool: ...
    def terminals(self) -> list[int]: ...
    def labels(self) -> list[str]: ...
    def arcs(self) -> bytes: ...

def dense_graph(
    options: ContextOptions,
    weights: NDArray[Any],
    mask: NDArray[np.bool_] | None,
    directed: bool,
    unweighted: bool,
) -> Graph: ...
def listed_graph(
    options: ContextOptions,
    vertex_count: int,
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
    weights: NDArray[np.float64],
    directed: bool,
    labels: list[str],
    terminals: list[int],
) -> Graph: ...
def read_graph(options: ContextOptions, path: bytes, flags: dict[str, Any]) -> dict[str, Any]: ...
def shortest_paths(
    options: ContextOptions,
    graph: Graph,
    method: str,
    distances: NDArray[np.floating],
    predecessors: NDArray[np.int32] | None = None,
    sources: NDArray[np.int64] | None = None,
    targets: NDArray[np.int64] | None = None,
    max_distance: float | None = None,
) -> dict[str, Any]: ...
def list_devices(options: ContextOptions) -> list[dict[str, Any]]: ...
def require_host_memory(what: str, size: float) -> None: ...
def minplus(
    a: NDArray[Any], b: NDArray[Any], out: NDArray[Any], options: ContextOptions
) -> None: ...
def mat4(
    a: NDArray[Any],
    b: NDArray[Any],
    out: NDArray[Any],
    pretransposed: bool,
    options: ContextOptions,
) -> None: ...

class MatchOptions:
    def __init__(
        self,
        metric: str,
        k: int,
        ratio: float | None,
        cross_check: bool,
        max_distance: float | None,
        colmap: bool,
    ) -> None: ...

def match(
    query: NDArray[Any], train: NDArray[Any], rules: MatchOptions, options: ContextOptions
) -> tuple[NDArray[Any], NDArray[Any], dict[str, Any]]: ...
def read_descriptors(path: str) -> tuple[NDArray[Any], NDArray[Any] | None, str]: ...

class MatchList:
    def __init__(self, path: str) -> None: ...
    def add(self, query_image: bytes, train_image: bytes, indices: NDArray[Any]) -> None: ...
    def commit(self) -> None: ...
    def close(self) -> None: ...

def read_kernel(path: str) -> bytes: ...

class UserKernel:
    def __init__(self, text: bytes, file: bytes, name: str, options: ContextOptions) -> None: ...
    @property
    def kernel(self) -> str: ...
    @property
    def reduction(self) -> str: ...
    @property
    def inputs(self) -> list[Any]: ...
    @property
    def outputs(self) -> list[Any]: ...
    def call(
        self,
        arrays: dict[str, NDArray[Any]],
        iterators: dict[str, NDArray[Any]],
        shape: list[int] | None,
        axis: int | None,
    ) -> list[NDArray[Any]]: ...

# Only in a build with CUDA. Each array is a CUDA array.
def gpu_paths(
    weights: Any,
    directed: bool,
    unweighted: bool,
    sources: list[int] | None,
    distances: Any,
    predecessors: Any,
    no_predecessor: int,
    options: ContextOptions,
) -> None: ...
def gpu_minplus(a: Any, b: Any, out: Any, options: ContextOptions) -> None: ...
def gpu_mat4(a: Any, b: Any, out: Any, pretransposed: bool, options: ContextOptions) -> None: ...
def gpu_match(
    query: Any, train: Any, rules: MatchOptions, indices: Any, scores: Any, options: ContextOptions
) -> dict[str, Any]: ...
def gpu_call(
    kernel: UserKernel,
    arrays: dict[str, NDArray[Any]],
    iterators: dict[str, NDArray[Any]],
    on_gpu: dict[str, Any],
    shape: list[int] | None,
    axis: int | None,
    allocate: Callable[[list[int]], list[Any]],
) -> list[Any]: ...
