"""Distances between vertices that have labels."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

import runnel
from runnel import _native
from runnel._arrays import empty
from runnel._devices import Run, run_from
from runnel._errors import Error, InputError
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

        Each call costs one search on the CPU.
        """
        if self[source, target] == np.inf:
            return None
        graph, shape = self.graph, (1, self.graph.vertex_count)
        before = np.empty(shape, np.int32)
        start = graph._vertices([source])
        options = context_options("cpu")
        row, tree = _native.Array(np.empty(shape)), _native.Array(before)
        _native.shortest_paths(options, graph._native, "dijkstra", row, tree, start)
        labels, vertex = [], graph._vertex(target)
        while vertex >= 0:
            labels.append(graph.labels[vertex])
            vertex = before[0, vertex]
        return labels[::-1]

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


def distances(
    graph: object,
    *,
    sources: Iterable[Hashable] | None = None,
    targets: Iterable[Hashable] | None = None,
    max_distance: float | None = None,
    weight: Weight = "weight",
    method: Method = "auto",
    dtype: DTypeLike = np.float64,
    backend: Backend = "auto",
    device: int = 0,
    threads: int = 0,
    memory: int | None = None,
) -> Distances:
    """The shortest distances between the vertices of a `Graph` or a NetworkX graph.

    Parameters
    ----------
    sources, targets
        The labels of the rows and of the columns, in order. By default, all.
    max_distance
        Farther pairs count as unreachable.
    weight
        For a NetworkX graph, as in `Graph.from_networkx`.
    method
        "dense" or "sparse" Floyd-Warshall, or "dijkstra", which runs on the CPU and needs no
        memory for the pairs that are not asked for. "auto" takes the one expected to finish first.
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
    matrix = empty(shape, result_type)
    try:
        run = _native.shortest_paths(
            options, own._native, method, _native.Array(matrix), None, rows, columns, farthest
        )
    except Error as error:
        if isinstance(error, runnel.NegativeCycleError):
            error.cycle = list(_labels_of(own, np.array(error.cycle)))
        raise
    return Distances(
        matrix=matrix,
        sources=_labels_of(own, rows),
        targets=_labels_of(own, columns),
        graph=own,
        run=run_from(run),
    )
