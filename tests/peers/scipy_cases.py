"""Shortest paths beside scipy.sparse.csgraph."""

import numpy as np
from contest import Case, Contest, Timings

DENSE_VERTICES = 2048


def dense_graph(contest: Contest) -> Timings:
    from scipy.sparse.csgraph import floyd_warshall

    size = max(2, round(DENSE_VERTICES * contest.scale))
    weights = np.random.default_rng(1).integers(1, 1000, (size, size), endpoint=True).astype(float)
    np.fill_diagonal(weights, 0)
    graph, distances = contest.folder / "complete.npy", contest.folder / "distances.npy"
    np.save(graph, weights)

    solve = ["apsp", graph, "--method", "dense"]
    peer_seconds, expected = contest.time_peer(lambda: floyd_warshall(weights))
    runnel_seconds = contest.time_runnel(*solve)
    contest.runnel(*solve, "-o", distances)
    return Timings(
        work=f"floyd_warshall on a complete directed graph, n = {size}, weights 1 to 1000",
        peer_seconds=peer_seconds,
        runnel_seconds=runnel_seconds,
        agree=np.array_equal(np.load(distances), expected),
    )


CASES = [Case("scipy-dense", "scipy", dense_graph)]
