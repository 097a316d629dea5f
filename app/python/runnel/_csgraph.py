"""Shortest paths by the names and conventions of scipy.sparse.csgraph."""

import sys
from typing import Any, Literal, TypeAlias, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from runnel import _native
from runnel._arrays import empty, readable, require_memory
from runnel._errors import InputError, UnsupportedError
from runnel._gpu import gpu_of
from runnel._graph import Graph, is_networkx
from runnel._options import METHODS, Backend, Method, context_options, float_dtype, one_of

_Method: TypeAlias = Method | Literal["FW", "D", "BF", "J"]
_Distances: TypeAlias = NDArray[np.floating]
_WithPredecessors: TypeAlias = tuple[_Distances, NDArray[np.int32]]

_SCIPY_METHODS = ("FW", "D", "BF", "J")


class _Keywords(TypedDict, total=False):
    dtype: DTypeLike
    backend: Backend
    device: int
    threads: int
    memory: int | None


def _check_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"a graph's matrix must have shape (N, N), not {shape}")


def _sparse_graph(
    options: _native.ContextOptions, matrix: Any, method: str, directed: bool, unweighted: bool
) -> _native.Graph:
    _check_square(matrix.shape)
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"csgraph must hold real numbers, not {matrix.dtype}")
    rows = matrix.tocsr()
    if matrix.format == "bsr":
        rows = rows.copy()
        rows.eliminate_zeros()  # They only fill out its blocks.
    if method != "FW":
        # SciPy's other methods convert so, which adds up duplicates of any other type.
        rows = rows.astype(np.float64, copy=False)

    count, stored = rows.shape[0], rows.indptr[-1]
    weights = rows.data[:stored].astype(np.float64, copy=False)
    weights = np.where(weights < np.inf, 1.0 if unweighted else weights, np.inf)
    sources = np.repeat(np.arange(count, dtype=np.int32), np.diff(rows.indptr))
    targets = np.ascontiguousarray(rows.indices[:stored], np.int32)
    return _native.listed_graph(options, count, sources, targets, weights, directed, [], [])


def _rule(unweighted: bool) -> _native.EntryRule:
    return _native.EntryRule.unweighted if unweighted else _native.EntryRule.nonzero


def _host_graph(
    options: _native.ContextOptions, csgraph: Any, method: str, directed: bool, unweighted: bool
) -> _native.Graph:
    if isinstance(csgraph, Graph) or is_networkx(csgraph):
        raise TypeError("csgraph must be a matrix; runnel.distances takes graphs with labels")
    if hasattr(csgraph, "to_scipy_sparse"):  # An array of pydata/sparse.
        csgraph = csgraph.asformat("coo").to_scipy_sparse(accept_fv=[0, np.inf, np.nan])
    scipy_sparse = sys.modules.get("scipy.sparse")
    if scipy_sparse and scipy_sparse.issparse(csgraph):
        return _sparse_graph(options, csgraph, method, directed, unweighted)

    if not hasattr(csgraph, "__dlpack__"):
        _check_square(np.shape(csgraph))
    weights = readable("csgraph", csgraph)
    _check_square(weights.shape)
    if not isinstance(csgraph, np.ma.MaskedArray):
        return _native.dense_graph(options, _native.Array(weights), directed, _rule(unweighted))
    # Beside a mask, 0 is an edge.
    is_edge = ~csgraph.mask & (weights < np.inf)
    weights = np.where(is_edge, np.float32(1) if unweighted else weights, np.float32(np.inf))
    return _native.dense_graph(options, _native.Array(weights), directed, _native.EntryRule.plain)


def _source_vertices(indices: ArrayLike, count: int) -> NDArray[np.int64]:
    vertices = np.array(indices, dtype=np.int64)
    outside = vertices[(vertices < -count) | (vertices >= count)]
    if outside.size:
        raise InputError(f"index {outside[0]} is out of range for a graph of {count} vertices")
    return np.where(vertices < 0, vertices + count, vertices)


def _can_hold(csgraph: object, distances: _Distances) -> bool:
    return (
        type(csgraph) is np.ndarray
        and csgraph.dtype == distances.dtype
        and csgraph.flags.c_contiguous
        and csgraph.flags.writeable
    )


@overload
def shortest_path(
    csgraph: object,
    method: _Method = ...,
    directed: bool = ...,
    return_predecessors: Literal[False] = ...,
    unweighted: bool = ...,
    overwrite: bool = ...,
    indices: ArrayLike | None = ...,
    **keywords: Unpack[_Keywords],
) -> _Distances: ...
@overload
def shortest_path(
    csgraph: object,
    method: _Method = ...,
    directed: bool = ...,
    *,
    return_predecessors: Literal[True],
    unweighted: bool = ...,
    overwrite: bool = ...,
    indices: ArrayLike | None = ...,
    **keywords: Unpack[_Keywords],
) -> _WithPredecessors: ...
@overload
def shortest_path(
    csgraph: object,
    method: _Method = ...,
    directed: bool = ...,
    return_predecessors: bool = ...,
    unweighted: bool = ...,
    overwrite: bool = ...,
    indices: ArrayLike | None = ...,
    **keywords: Unpack[_Keywords],
) -> Any: ...
def shortest_path(
    csgraph: object,
    method: _Method = "auto",
    directed: bool = True,
    return_predecessors: bool = False,
    unweighted: bool = False,
    overwrite: bool = False,
    indices: ArrayLike | None = None,
    *,
    dtype: DTypeLike = np.float64,
    backend: Backend = "auto",
    device: int = 0,
    threads: int = 0,
    memory: int | None = None,
) -> Any:
    """The distances between the vertices of a graph, as scipy.sparse.csgraph.shortest_path.

    Parameters
    ----------
    csgraph
        The (N, N) weights. In a dense array 0, NaN and infinity are no edge. In a masked or sparse
        array a 0 that is there is an edge. Weights may be negative. A CUDA array of PyTorch or CuPy
        is solved on its GPU, and gives arrays of its own kind.
    method
        "auto" takes the method that is expected to finish first, and so do SciPy's "FW", "D", "BF"
        and "J". "dense", "sparse" and "dijkstra" each insist on one of Runnel's.
    directed
        If false, an edge can be crossed both ways, and the lighter direction counts.
    return_predecessors
        Whether to return the predecessors too.
    unweighted
        Whether every edge counts 1.
    overwrite
        With "auto" or "FW", puts the result in `csgraph` if that is a C-ordered array of `dtype`.
    indices
        The sources, if not all. Negative ones count from the end.
    dtype
        float64, or float32, in which fractions are solved faster.
    backend, device, threads
        Where to run; see `help(runnel)`.
    memory
        The most device memory to use, in bytes.

    Returns
    -------
    distances
        Of shape (N, N), or that of `indices` and then N. No path is infinity.
    predecessors
        If asked for: int32 of the same shape, the vertex before each on a shortest path from the
        source, or -9999.

    Raises
    ------
    NegativeCycleError
        If the graph has a cycle of negative length.
    """
    options = context_options(backend, device, threads, memory)
    result_type = float_dtype(dtype)
    one_of("method", method, (*METHODS, *_SCIPY_METHODS))
    if method == "FW" and indices is not None:
        raise InputError("indices cannot be given with method='FW'")
    own_method = "auto" if method in _SCIPY_METHODS else method
    if gpu := gpu_of(csgraph):
        if own_method not in ("auto", "dense"):
            raise UnsupportedError(f"a CUDA array is solved by method='dense', not {method!r}")
        options = gpu.options(options)
        matrix = gpu.operand("csgraph", csgraph)
        _check_square(tuple(matrix.shape))
        weights = gpu.lend(gpu.numbers(matrix))
        graph = _native.dense_graph(options, weights, bool(directed), _rule(bool(unweighted)))
        if indices_gpu := gpu_of(indices):
            indices = indices_gpu.download(indices)
    else:
        graph = _host_graph(options, csgraph, method, bool(directed), bool(unweighted))

    count = graph.vertex_count
    sources = None if indices is None else _source_vertices(indices, count)
    rows = count if sources is None else sources.size
    if not gpu:
        require_memory(rows * count * (result_type.itemsize + 4 * bool(return_predecessors)))
    allocate, lend = (gpu.empty, gpu.lend) if gpu else (empty, _native.Array)
    distances = allocate((rows, count), result_type)
    predecessors = allocate((rows, count), np.int32) if return_predecessors else None
    before = None if predecessors is None else lend(predecessors)
    listed = None if sources is None else sources.ravel()
    _native.shortest_paths(options, graph, own_method, lend(distances), before, listed)

    if sources is not None:
        distances = distances.reshape(*sources.shape, count)
    elif overwrite and method in ("auto", "FW") and _can_hold(csgraph, distances):
        np.copyto(np.asarray(csgraph), distances)
        distances = np.asarray(csgraph)
    if predecessors is None:
        return distances
    return distances, predecessors.reshape(distances.shape)


@overload
def floyd_warshall(
    csgraph: object,
    directed: bool = ...,
    return_predecessors: Literal[False] = ...,
    unweighted: bool = ...,
    overwrite: bool = ...,
    **keywords: Unpack[_Keywords],
) -> _Distances: ...
@overload
def floyd_warshall(
    csgraph: object,
    directed: bool = ...,
    *,
    return_predecessors: Literal[True],
    unweighted: bool = ...,
    overwrite: bool = ...,
    **keywords: Unpack[_Keywords],
) -> _WithPredecessors: ...
@overload
def floyd_warshall(
    csgraph: object,
    directed: bool = ...,
    return_predecessors: bool = ...,
    unweighted: bool = ...,
    overwrite: bool = ...,
    **keywords: Unpack[_Keywords],
) -> Any: ...
def floyd_warshall(
    csgraph: object,
    directed: bool = True,
    return_predecessors: bool = False,
    unweighted: bool = False,
    overwrite: bool = False,
    *,
    dtype: DTypeLike = np.float64,
    backend: Backend = "auto",
    device: int = 0,
    threads: int = 0,
    memory: int | None = None,
) -> Any:
    """The distances between all vertices of a graph, as scipy.sparse.csgraph.floyd_warshall.

    This is `shortest_path` with method="FW", which describes the arguments and results. Like it,
    this takes whichever method is expected to finish first.
    """
    return shortest_path(
        csgraph,
        "FW",
        directed,
        return_predecessors,
        unweighted,
        overwrite,
        dtype=dtype,
        backend=backend,
        device=device,
        threads=threads,
        memory=memory,
    )
