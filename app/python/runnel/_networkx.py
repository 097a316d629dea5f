"""Runnel as a back end of NetworkX: `nx.betweenness_centrality(G, backend="runnel")`.

Each function has the arguments and the conventions of its namesake. What it cannot do in the same
way, it declines by NotImplementedError, so that NetworkX can fall back on its own.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

import runnel
from runnel._graph import Graph
from runnel._networks import Question, Table, betweenness, vertex_stats

_ENTRIES_AT_ONCE = 1 << 22


class _Lent:
    """A NetworkX graph. It is read at each call, so no copy can be out of date."""

    __networkx_backend__ = "runnel"

    def __init__(self, graph: Any) -> None:
        self.graph = graph
        self.is_directed, self.is_multigraph = graph.is_directed, graph.is_multigraph


def convert_from_nx(graph: Any, *_args: object, **_options: object) -> _Lent:
    return _Lent(graph)


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result.graph if isinstance(result, _Lent) else result


def _decline_if(is_declined: object, what: str) -> None:
    if is_declined:
        raise NotImplementedError(f"runnel does not take {what}")


class _Weighed:
    """With NetworkX's weights: an edge without the attribute counts 1."""

    def __init__(self, lent: _Lent, weight: Any, least: float = 0) -> None:
        graph = self.source = lent.graph
        _decline_if(callable(weight), "a function as the weight")
        _decline_if(len(graph) == 0, "a graph with no nodes")
        self.nodes: list[Hashable] = list(graph)
        numbers = self.numbers = {node: number for number, node in enumerate(self.nodes)}
        edges = list(graph.edges(data=True))
        weights = [1 if weight is None else data.get(weight, 1) for _, _, data in edges]
        kinds = set(map(type, weights))
        self.is_whole = all(issubclass(kind, int | np.integer) for kind in kinds)
        _decline_if(
            not all(issubclass(kind, int | float | np.integer | np.floating) for kind in kinds)
            or not all(least <= value and abs(value) < 2**53 / len(numbers) for value in weights),
            "these weights",
        )
        self.graph = Graph.from_edges(
            [numbers[edge[0]] for edge in edges],
            [numbers[edge[1]] for edge in edges],
            np.array(weights, np.float64),
            directed=graph.is_directed(),
            labels=range(len(numbers)),
        )

    def lengths(self, values: NDArray[Any]) -> list[Any]:
        return list((values.astype(np.int64) if self.is_whole else values).tolist())

    def by_node(self, values: NDArray[Any]) -> dict[Hashable, Any]:
        return dict(zip(self.nodes, values.tolist(), strict=True))

    def vertices(self, nodes: Any) -> list[int]:
        return [self.numbers[node] for node in dict.fromkeys(self.source.nbunch_iter(nodes))]

    def is_connected(self, stats: Table) -> bool:
        return bool((stats["reach_out"] == len(self.nodes) - 1).all())

    def rows(self, cutoff: float | None = None) -> Iterator[tuple[Hashable, dict[Hashable, Any]]]:
        """The nearest come first, as from a search."""
        count = len(self.nodes)
        step = count if cutoff is not None else _ENTRIES_AT_ONCE // count + 1
        for first in range(0, count, step):
            sources = range(first, min(first + step, count))
            question = Question(self.graph, {"sources": sources, "max_distance": cutoff})
            try:
                lengths, columns, starts = question.ask(reached=True)["reached"]
            except runnel.NegativeCycleError:
                raise nx.NetworkXUnbounded("Negative cycle detected.") from None
            for source, start, end in zip(sources, starts, starts[1:], strict=False):
                order = start + np.argsort(lengths[start:end], kind="stable")
                targets = map(self.nodes.__getitem__, columns[order].tolist())
                row = zip(targets, self.lengths(lengths[order]), strict=True)
                yield self.nodes[source], {self.nodes[source]: 0} | dict(row)

    def matrix(self, nodes: Any = None) -> NDArray[Any]:
        side = None if nodes is None else self.vertices(nodes)
        try:
            return runnel.distances(self.graph, sources=side, targets=side).matrix
        except runnel.NegativeCycleError:
            raise NotImplementedError("runnel does not take a negative cycle") from None


# NetworkX may pass any argument by its name, G too.
# ruff: noqa: N803


def all_pairs_shortest_path_length(G: _Lent, cutoff: float | None = None) -> Any:
    _decline_if(cutoff is not None and cutoff % 1, "a cutoff with a fraction")
    return _Weighed(G, None).rows(cutoff)


def all_pairs_dijkstra_path_length(
    G: _Lent, cutoff: float | None = None, weight: Any = "weight"
) -> Any:
    return _Weighed(G, weight).rows(cutoff)


def all_pairs_bellman_ford_path_length(G: _Lent, weight: Any = "weight") -> Any:
    return _Weighed(G, weight, -math.inf).rows()


def floyd_warshall(G: _Lent, weight: Any = "weight") -> Any:
    own = _Weighed(G, weight, -math.inf)
    return {
        node: defaultdict(lambda: math.inf, own.by_node(row))
        for node, row in zip(own.nodes, own.matrix(), strict=True)
    }


def floyd_warshall_numpy(G: _Lent, nodelist: Any = None, weight: Any = "weight") -> Any:
    is_partial = nodelist is not None and (
        len(nodelist) != len(G.graph) or set(nodelist) != set(G.graph)
    )
    _decline_if(is_partial, "a nodelist without every node once")
    return _Weighed(G, weight, -math.inf).matrix(nodelist)


def _scale(own: _Weighed, nodes: int, normalized: bool) -> float:
    ways = 1 if own.graph.directed else 2
    return ways / (nodes * (nodes - 1)) if normalized and nodes > 1 else 1


def betweenness_centrality(
    G: _Lent,
    k: int | None = None,
    normalized: bool = True,
    weight: Any = None,
    endpoints: bool = False,
    seed: object = None,
) -> Any:
    _decline_if(k is not None, "a sample of sources")
    own = _Weighed(G, weight, math.ulp(0))
    values = betweenness(own.graph)["betweenness"]
    if endpoints:
        values += vertex_stats(own.graph)["reach_out"]
    if endpoints and own.graph.directed:
        values += vertex_stats(own.graph, direction="in")["reach_in"]
    return own.by_node(values * _scale(own, len(own.nodes) - (not endpoints), normalized))


def edge_betweenness_centrality(
    G: _Lent, k: int | None = None, normalized: bool = True, weight: Any = None, seed: object = None
) -> Any:
    _decline_if(k is not None or G.is_multigraph(), "a sample of sources, or a multigraph")
    own = _Weighed(G, weight, math.ulp(0))
    table = betweenness(own.graph, edges=True)
    scaled = table["betweenness"] * _scale(own, len(own.nodes), normalized)
    ends = zip(table["source"].tolist(), table["target"].tolist(), strict=True)
    values = dict(zip(ends, scaled.tolist(), strict=True))
    # An undirected graph lists an edge from its earlier node, as the table does.
    return {(a, b): values[own.numbers[a], own.numbers[b]] for a, b in G.graph.edges()}


def closeness_centrality(
    G: _Lent, u: Any = None, distance: Any = None, wf_improved: bool = True
) -> Any:
    _decline_if(u is not None and u not in G.graph, "a node that is not in the graph")
    own = _Weighed(G, distance)
    stats = vertex_stats(own.graph, direction="in", sources=None if u is None else [own.numbers[u]])
    values = stats["closeness_in"]
    if not wf_improved:
        values = stats["reach_in"] / np.where(values > 0, stats["distance_sum_in"], np.inf)
    return own.by_node(values) if u is None else float(values[0])


def harmonic_centrality(
    G: _Lent, nbunch: Any = None, distance: Any = None, sources: Any = None
) -> Any:
    own = _Weighed(G, distance)
    ends = own.vertices(nbunch)
    stats = vertex_stats(own.graph, direction="in", sources=ends, targets=own.vertices(sources))
    values = stats["harmonic_closeness_in"].tolist()
    return {own.nodes[vertex]: value for vertex, value in zip(ends, values, strict=True)}


def _eccentricities(own: _Weighed, nodes: Any = None) -> dict[Hashable, Any]:
    sources = own.vertices(nodes)
    stats = vertex_stats(own.graph, sources=sources)
    if not own.is_connected(stats):
        kind = "digraph is not strongly" if own.graph.directed else "graph is not"
        raise nx.NetworkXError(f"Found infinite path length because the {kind} connected")
    ends = (own.nodes[source] for source in sources)
    return dict(zip(ends, own.lengths(stats["eccentricity_out"]), strict=True))


def eccentricity(G: _Lent, v: Any = None, sp: Any = None, weight: Any = None) -> Any:
    own = _Weighed(G, weight)
    # NetworkX compares these for equality, so its centre depends on how its own sums were rounded.
    _decline_if(sp is not None or not own.is_whole, "known distances, or fractions")
    values = _eccentricities(own, v)
    return values[v] if v in G.graph else values


def diameter(G: _Lent, e: Any = None, usebounds: bool = False, weight: Any = None) -> Any:
    return max((e or _eccentricities(_Weighed(G, weight))).values())


def radius(G: _Lent, e: Any = None, usebounds: bool = False, weight: Any = None) -> Any:
    return min((e or _eccentricities(_Weighed(G, weight))).values())


def _nodes_at(choose: Any, values: dict[Hashable, Any]) -> list[Hashable]:
    extreme = choose(values.values())
    return [node for node, value in values.items() if value == extreme]


def periphery(G: _Lent, e: Any = None, usebounds: bool = False, weight: Any = None) -> Any:
    return _nodes_at(max, e or eccentricity(G, weight=weight))


def center(G: _Lent, e: Any = None, usebounds: bool = False, weight: Any = None) -> Any:
    return _nodes_at(min, e or eccentricity(G, weight=weight))


def average_shortest_path_length(G: _Lent, weight: Any = None, method: str | None = None) -> Any:
    _decline_if(method is not None or len(G.graph) < 2, "a method, or a graph with no pairs")
    own = _Weighed(G, weight)
    stats = vertex_stats(own.graph)
    if not own.is_connected(stats):
        strongly = "strongly " if own.graph.directed else ""
        raise nx.NetworkXError(f"Graph is not {strongly}connected.")
    return math.fsum(stats["distance_sum_out"]) / len(own.nodes) / (len(own.nodes) - 1)


def wiener_index(G: _Lent, weight: Any = None) -> Any:
    own = _Weighed(G, weight)
    stats = vertex_stats(own.graph)
    total = math.fsum(stats["distance_sum_out"]) if own.is_connected(stats) else math.inf
    return total if own.graph.directed else total / 2


def global_efficiency(G: _Lent) -> Any:
    return float(vertex_stats(_Weighed(G, None).graph)["efficiency_out"].mean())
