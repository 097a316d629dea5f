"""Distances between vertices that have labels."""

import os
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from runnel import _native
from runnel._arrays import empty
from runnel._devices import Run, run_from
from runnel._errors import InputError
from runnel._graph import Graph, Weight, as_text
from runnel._networks import Options, Question
from runnel._options import context_options, float_dtype

if TYPE_CHECKING:
    import pandas as pd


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
    along: dict[str, NDArray[np.floating]] = field(default_factory=dict)
    """The sum of each column that was asked for, along the one chosen path of each pair."""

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

    def to_frame(self, column: str | None = None, *, long: bool = False) -> "pd.DataFrame":
        """The distances, or the sums of one column, with the labels on both sides.

        With `long`, it has a row for each pair of distinct vertices that has a path: `origin`,
        `destination`, `distance` and every sum. A file's labels are integers if all are whole.
        """
        import pandas as pd

        own = self.graph
        rows, columns = (own._vertices("labels", side) for side in (self.sources, self.targets))
        if not long:
            sides = (
                pd.Index(own._label_array[side], name=name, tupleize_cols=False)
                for side, name in ((rows, "origin"), (columns, "destination"))
            )
            return pd.DataFrame(self.matrix if column is None else self.along[column], *sides)
        places = np.nonzero((self.matrix < np.inf) & (rows[:, None] != columns))
        table = {
            "origin": own._label_array[rows[places[0]]],
            "destination": own._label_array[columns[places[1]]],
            "distance": self.matrix[places],
        }
        sums = {
            name + "_along" * (name in table): values[places] for name, values in self.along.items()
        }
        return pd.DataFrame(table | sums)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes what `runnel apsp -o` would: .omx, .npz or .csv, or with no sums .npy or .bin."""
        arrays = [_native.Array(table) for table in (self.matrix, *self.along.values())]
        sides = as_text(self.sources), as_text(self.targets)
        _native.save_tables(
            context_options("cpu"), os.fsencode(path), arrays, list(self.along), *sides
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update({"along": {}} | state)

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
    question = Question(graph, {"weight": weight, "backend": "cpu"})
    own = question.graph
    ends = np.array([own._vertex(source), own._vertex(target)], np.int64)
    distance, vertices = question.ask(route=ends)["route"]
    if distance is None:
        return Route(np.inf, None)
    labels = own.labels
    return Route(distance, [labels[vertex] for vertex in vertices])


def _labels_of(graph: Graph, vertices: NDArray[np.int64] | None) -> tuple[Hashable, ...]:
    labels = graph.labels
    return labels if vertices is None else tuple(labels[vertex] for vertex in vertices.tolist())


@overload
def distances(
    graph: object,
    *,
    along: Iterable[str] = ...,
    sparse: Literal[False] = ...,
    dtype: DTypeLike = ...,
    **options: Unpack[Options],
) -> Distances: ...
@overload
def distances(
    graph: object, *, sparse: bool, dtype: DTypeLike = ..., **options: Unpack[Options]
) -> Any: ...
def distances(
    graph: object,
    *,
    along: Iterable[str] = (),
    sparse: bool = False,
    dtype: DTypeLike = np.float64,
    **options: Unpack[Options],
) -> Any:
    """The shortest distances between the vertices of a `Graph` or a NetworkX graph.

    Parameters
    ----------
    sources, targets
        The labels of the rows and of the columns, in order. By default, all.
    max_distance
        Farther pairs count as unreachable.
    along
        Names of the graph's `columns`, to be summed along one shortest path of each pair: that
        with the fewest edges, and then the lowest vertices.
    zones
        The labels of vertices that paths may end at, but not cross.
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
    result_type = float_dtype(dtype)
    names = [along] if isinstance(along, str) else list(along)
    question = Question(graph, options, names)
    own, rows, columns = question.graph, question.sources, question.targets
    if sparse:
        from scipy.sparse import csr_array

        if names:
            raise InputError("a sparse result has no sums along its paths")
        values, places, starts = question.ask(reached=True)["reached"]
        return csr_array((values.astype(result_type, copy=False), places, starts), question.shape)

    if names:
        tables = [empty(question.shape, np.dtype(np.float64)) for _ in range(len(names) + 1)]
        run = question.ask(along=names, tables=tables)["run"]
        matrix, *sums = (table.astype(result_type, copy=False) for table in tables)
    else:
        matrix, sums = empty(question.shape, result_type), []
        with own._naming_cycles():
            run = _native.shortest_paths(
                question.context,
                own._native,
                question.method,
                _native.Array(matrix),
                None,
                rows,
                columns,
                question.max_distance,
            )
    return Distances(
        matrix=matrix,
        sources=_labels_of(own, rows),
        targets=_labels_of(own, columns),
        graph=own,
        run=run_from(run),
        along=dict(zip(names, sums, strict=True)),
    )
