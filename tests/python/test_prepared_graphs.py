"""Prepared graphs, new weights, routes and sparse results."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from test_distances import NETWORK, TOWNS, read

import runnel


def matrix(graph):
    return runnel.distances(graph).matrix.tolist()


@pytest.mark.parametrize("prepare", [False, True])
def test_new_weights_keep_zones_and_the_order(prepare):
    graph = read(NETWORK, "city.tntp")
    graph = graph.prepare() if prepare else graph
    assert graph.links == [("1", "2"), ("2", "3"), ("1", "4"), ("4", "3")]
    assert runnel.route(graph, 1, 3) == (10, ["1", "4", "3"])
    for weights in ("length", graph.columns["length"]):
        other = graph.with_weights(weights)
        assert (other.is_prepared, other.zones) == (prepare, ("1", "2", "3"))
        assert runnel.route(other, 1, 3).distance == 18
    assert (graph.weight, graph.with_weights("length").weight) == ("free_flow_time", "length")
    assert graph.weights.tolist() == [1, 1, 5, 5]


def test_a_link_that_was_closed_when_prepared_can_open():
    ring = runnel.Graph.from_edges(range(40), [*range(1, 40), 0], [1] * 39 + [np.inf]).prepare()
    assert runnel.route(ring, 39, 0) == (np.inf, None)
    assert runnel.route(ring.with_weights([0.1] * 40), 39, 2) == (0.3, [39, 0, 1, 2])


def test_an_undirected_graph_takes_a_weight_an_edge_or_a_link():
    graph = runnel.Graph.from_edges(["a", "b", "b"], ["b", "b", "c"], directed=False)
    assert graph.links == [("a", "b"), ("b", "a"), ("b", "b"), ("b", "c"), ("c", "b")]
    by_edge, by_link = graph.with_weights([2, 7, 3]), graph.with_weights([2, 4, 7, 3, 3])
    assert (by_edge.directed, matrix(by_edge)) == (False, [[0, 2, 5], [2, 0, 3], [5, 3, 0]])
    assert (by_link.directed, matrix(by_link)) == (True, [[0, 2, 5], [4, 0, 3], [7, 3, 0]])


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ([1, 2], "2 weights were given for 3 links"),
        ([[1, 2, 3]], "a number for each link"),
        ([1, np.nan, 1], "from Bath to Čáslav has no value"),
        ("toll", 'the graph has "length", "time"'),
    ],
)
def test_wrong_weights_are_named(weights, words):
    with pytest.raises(runnel.InputError, match=words):
        read(TOWNS, weight="time").with_weights(weights)


def test_a_negative_cycle_holds_labels():
    graph = runnel.Graph.from_edges(["a", "b"], ["b", "a"]).prepare()
    with pytest.raises(runnel.NegativeCycleError) as caught:
        graph.with_weights([1, -2])
    assert set(caught.value.cycle) == {"a", "b"}


def test_files_and_pickles_keep_columns_and_zones():
    graph = read(NETWORK, "city.tntp")
    graph.save(Path("city.runnel"))
    saved = runnel.read_graph("city.runnel")
    for copy in (saved, pickle.loads(pickle.dumps(saved))):
        assert (copy.is_prepared, copy.zones, copy.weight) == (True, graph.zones, graph.weight)
        assert matrix(copy) == matrix(graph)
        assert matrix(copy.with_weights("length")) == matrix(graph.with_weights("length"))
    with pytest.raises(runnel.InputError, match="must say so"):
        graph.save("city.tntp")
    with pytest.raises(runnel.InputError, match="differ as text"):
        runnel.Graph.from_edges([1], ["1"]).save("twins.runnel")


@pytest.mark.parametrize("method", ["auto", "dense", "sparse", "bellman-ford", "dijkstra"])
def test_a_sparse_result_holds_the_pairs_within_reach(method):
    random = np.random.default_rng(1)
    ends = random.integers(150, size=(2, 400))
    graph = runnel.Graph.from_edges(*ends, random.integers(9, size=400) / 10, labels=range(150))
    options = {"sources": range(149, 40, -1), "max_distance": 1, "method": method}
    whole = runnel.distances(graph, **options).matrix
    whole[np.arange(109), options["sources"]] = np.inf
    listed = runnel.distances(graph, sparse=True, **options).tocoo()
    assert listed.shape == whole.shape
    assert_array_equal([listed.row, listed.col], np.nonzero(whole < np.inf))
    assert_array_equal(listed.data, whole[whole < np.inf])
    assert 0 in listed.data


def test_a_sparse_result_takes_no_time_by_the_square():
    n = 400_000  # A pass over every pair would not end within the suite's limit.
    chain = runnel.Graph.from_edges(range(n - 1), range(1, n), np.arange(n - 1) % 2 + 1)
    assert runnel.distances(chain, max_distance=3, sparse=True).nnz == 2 * n - 3
