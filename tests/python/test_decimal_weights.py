"""Decimal weights give what arithmetic on whole numbers does, to the bit."""

import numpy as np
import pytest
from scipy.sparse.csgraph import floyd_warshall

import runnel


def cents_of(random, n=61):
    """Many ways differ by a cent in hundreds of thousands. 0 is no edge."""
    cents = 15_000_000 + random.integers(0, 3, (n, n))
    return np.where(random.random((n, n)) < 0.08, cents, 0) * (1 - np.eye(n))


@pytest.mark.parametrize("method", ["dense", "sparse", "dijkstra"])
def test_distances_limits_and_routes_are_exact(backend, method, random):
    if method == "dijkstra" and backend != "cpu":
        pytest.skip("only the cpu searches")
    cents = cents_of(random)
    exact = floyd_warshall(cents)
    found, before = runnel.shortest_path(cents / 100, method, True, True, backend=backend)
    np.testing.assert_array_equal(found, exact / 100)
    sources, targets = np.nonzero(before >= 0)
    last = before[sources, targets]
    assert (exact[sources, last] + cents[last, targets] == exact[sources, targets]).all()

    ends = np.nonzero(cents)
    graph = runnel.Graph.from_edges(*ends, cents[ends] / 100, labels=range(len(cents)))
    limit = np.sort(exact.ravel())[exact.size // 2]
    within = runnel.distances(graph, max_distance=limit / 100, method=method, backend=backend)
    np.testing.assert_array_equal(within.matrix, np.where(exact <= limit, exact / 100, np.inf))


def test_a_route_that_is_a_cent_shorter_wins():
    graph = runnel.Graph.from_edges(list("AAB"), list("CBC"), [300000.01, 150000, 150000])
    assert runnel.distances(graph).path("A", "C") == ["A", "B", "C"]


def test_dtype_keeps_its_meaning():
    weights = np.array([[0, 1.1, 0], [0, 0, 2.2], [0, 0, 0]])
    assert runnel.shortest_path(weights)[0, 2] == 3.3
    assert runnel.shortest_path(weights, dtype=np.float32)[0, 2] == np.float32(3.3)
    given = weights.astype(np.float32)
    assert runnel.shortest_path(given)[0, 2] == float(given[0, 1]) + float(given[1, 2])


def test_products_are_exact(backend, random):
    a, b = random.integers(-(10**7), 10**7, (2, 33, 33))
    exact = (a[:, :, None] + 10 * b[None]).min(axis=1)
    np.testing.assert_array_equal(runnel.minplus(a / 1000, b / 100, backend=backend), exact / 1000)
