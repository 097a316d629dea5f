"""Distances between vertices that have labels."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from runnel import _native
from runnel._arrays import empty
from runnel._devices import Run, run_from
from runnel._errors import InputError
from runnel._graph import Graph, Weight, is_networkx, listed
from runnel._options import METHODS, Backend, Method, context_options, float_dtype, one_of


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Distances:
    """What `distances` returns. `result[a, b]` is the distance between two labels."""

    matrix: NDArray[np.floating]
    """A row for each source and a column for each target. No path is infinity."""
    sources: tuple[Hashable, ...]
    targets: tuple[Hashable, ...]
    graph: Graph
    run: Run
    """The back end, device and method that ran."""

    __iter__ = None  # Indexing is by pairs of labels, so Python must not try 0, 1, 2.

    def __getitem__(self, pair: tuple[Hashable, Hashable]) -> float:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise TypeError("index by the labels of a source and a target, or use .matrix")
        row = self._place("source", self._rows, pair[0])
        return float(self.matrix[row, self._place("target", self._columns, pair[1])])

    def path(self, source: Hashable, target: Hashable) -> list[Hashable] | None:
        """The labels along a shortest path, both ends included; None if the distance is infinite.

        Each call costs one search on the CPU, or far less if the graph is prepared.
        """
        return None if self[source, target] == np.inf else route(self.graph, source, target).path

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is None:  # NumPy 1 does not take None.
            return np.asarray(self.matrix, dtype)
        return np.array(self.matrix, dtype, copy=copy)

    def __repr__(self) -> str:
        rows, columns = self.matrix.shape
        return f"<runnel.Distances: {rows} x {columns}, by {self.run.method} on {self.run.backend}>"

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {self.graph._vertex(label): row for row, label in enumerate(self.sources)}

    @cached_property
    def _columns(self) -> dict[int, int]:
        return {self.graph._vertex(label): column for column, label in enumerate(self.targets)}

    def _place(self, role: str, places: dict[int, int], label: Hashable) -> int:
        try:
            return places[self.graph._vertex(label)]
        except (InputError, KeyError):
            raise KeyError(f"{label!r} is not a {role} of these distances") from None


class Route(NamedTuple):
    """What `route` returns."""

    distance: float
    """Infinity if there is no path."""
    path: list[Hashable] | None
    """The labels along it, both ends included."""


def route(graph: object, source: Hashable, target: Hashable, *, weight: Weight = "weight") -> Route:
    """One shortest path, found on the CPU. To ask for many, `Graph.prepare` the graph first."""
    own = _as_graph(graph, weight)
    ends = own._vertex(source), own._vertex(target)
    with own._naming_cycles():
        distance, vertices = _native.route(context_options("cpu"), own._native, *ends)
    if distance is None:
        return Route(np.inf, None)
    labels = own.labels
    return Route(distance, [labels[vertex] for vertex in vertices])


def _as_graph(graph: object, weight: Weight) -> Graph:
    if is_networkx(graph):
        return Graph.from_networkx(graph, weight=weight)
    if not isinstance(graph, Graph):
        raise TypeError(
            f"graph must be a runnel.Graph or a NetworkX graph, not {type(graph).__name__}; "
            "runnel.shortest_path takes matrices, and runnel.read_graph reads files"
        )
    if weight != "weight":
        raise InputError("weight= is for NetworkX graphs; a Graph has its weights already")
    return graph


def _labels_of(graph: Graph, vertices: NDArray[np.int64] | None) -> tuple[Hashable, ...]:
    labels = graph.labels
    return labels if vertices is None else tuple(labels[vertex] for vertex in vertices.tolist())


@overload
def distances(
    graph: object,
    *,
    sources: Iterable[Hashable] | None = ...,
    targets: Iterable[Hashable] | None = ...,
    max_distance: float | None = ...,
    sparse: Literal[False] = ...,
    weight: Weight = ...,
    method: Method = ...,
    dtype: DTypeLike = ...,
    backend: Backend = ...,
    device: int = ...,
    threads: int = ...,
    memory: int | None = ...,
) -> Distances: ...
@overload
def distances(graph: object, *, sparse: bool, **options: Any) -> Any: ...
def distances(
    graph: object,
    *,
    sources: Iterable[Hashable] | None = None,
    targets: Iterable[Hashable] | None = None,
    max_distance: float | None = None,
    sparse: bool = False,
    weight: Weight = "weight",
    method: Method = "auto",
    dtype: DTypeLike = np.float64,
    backend: Backend = "auto",
    device: int = 0,
    threads: int = 0,
    memory: int | None = None,
) -> Any:
    """The shortest distances between the vertices of a `Graph` or a NetworkX graph.

    Parameters
    ----------
    sources, targets
        The labels of the rows and of the columns, in order. By default, all.
    max_distance
        Farther pairs count as unreachable.
    sparse
        Return a SciPy `csr_array` of the pairs of distinct vertices that are within reach, in
        time and memory that follow their number. A distance of 0 is stored explicitly.
    weight
        For a NetworkX graph, as in `Graph.from_networkx`.
    method
        "dense" is Floyd-Warshall, "sparse" suits roads, "bellman-ford" suits small worlds, and
        "dijkstra" searches on the CPU. "auto" takes the one expected to finish first.
    dtype
        float64, or float32, in which fractions are solved faster.
    backend, device, threads
        Where to run; see `help(runnel)`.
    memory
        The most device memory to use, in bytes.

    Raises
    ------
    NegativeCycleError
        If the graph has a cycle of negative length. Its `cycle` holds labels.
    """
    options = context_options(backend, device, threads, memory)
    result_type = float_dtype(dtype)
    one_of("method", method, METHODS)
    farthest = None if max_distance is None else float(max_distance)

    own = _as_graph(graph, weight)
    rows = None if sources is None else own._vertices(listed("sources", sources))
    columns = None if targets is None else own._vertices(listed("targets", targets))
    shape = tuple(own.vertex_count if side is None else side.size for side in (rows, columns))
    if sparse:
        from scipy.sparse import csr_array

        with own._naming_cycles():
            starts, places, values = _native.reached(
                options, own._native, method, rows, columns, farthest
            )
        return csr_array((values.astype(result_type, copy=False), places, starts), shape)
    matrix = empty(shape, result_type)
    with own._naming_cycles():
        run = _native.shortest_paths(
            options, own._native, method, _native.Array(matrix), None, rows, columns, farthest
        )
    return Distances(
        matrix=matrix,
        sources=_labels_of(own, rows),
        targets=_labels_of(own, columns),
        graph=own,
        run=run_from(run),
    )
