"""Real networks beside SciPy and igraph. They are read from ../shared, or from RUNNEL_SHARED."""

import importlib.util
import math
import os
import time
from pathlib import Path
from typing import Literal

import numpy as np
from contest import Case, Contest, Timings, UnavailableError

ROOT = Path(__file__).resolve().parents[2]
GRAPHS = Path(os.environ.get("RUNNEL_SHARED", ROOT.parent / "shared")) / "data" / "graphs"
ROADS = GRAPHS.with_name("roads")


def shared_graph(name: str, folder: Path = GRAPHS) -> Path:
    if not (folder / name).is_file():
        raise UnavailableError(f"there is no {folder / name}")
    return folder / name


def ratio(what: str, seconds: float, peer_seconds: float) -> str:
    return f"{what}: {1000 * seconds:.3f} ms, {peer_seconds / seconds:.0f} times as fast"


def link_rows(graph: Path) -> list[list[str]]:
    """The lines that begin with a vertex, which in SNAP and TNTP files are the links."""
    rows = (line.split() for line in graph.read_text().splitlines())
    return [row for row in rows if row and row[0].isdigit()]


def philadelphia(contest: Contest) -> Timings:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    graph = shared_graph("Philadelphia_net.tntp")
    # SciPy would add parallel links up. It takes a stored zero for an edge, as it should.
    minutes: dict[tuple[int, int], float] = {}
    for row in link_rows(graph):
        link = int(row[0]) - 1, int(row[1]) - 1
        minutes[link] = min(float(row[4]), minutes.get(link, math.inf))
    ends = np.array(list(minutes), dtype=np.int32).T
    size = int(ends.max()) + 1
    links = csr_array((list(minutes.values()), (ends[0], ends[1])), shape=(size, size))

    # Without an output, Runnel might find the summary and never hold the matrix.
    distances = contest.folder / "distances.npy"
    runnel_seconds = contest.time_runnel("apsp", graph, "--through-zones", "-o", distances)
    peer_seconds, expected = contest.time_peer(lambda: dijkstra(links))
    found = np.load(distances, mmap_mode="r")
    notes = [
        ratio("The summary", contest.time_runnel("apsp", graph, "--through-zones"), peer_seconds)
    ]
    if importlib.util.find_spec("runnel"):
        import runnel

        in_python, _ = contest.time_peer(lambda: runnel.shortest_path(links).shape)
        notes.append(ratio("The matrix from Python", in_python, peer_seconds))
    return Timings(
        work=f"dijkstra from every vertex of {graph.name}, n = {size}, through its zones",
        peer_seconds=peer_seconds,
        runnel_seconds=runnel_seconds,
        agree=all(np.allclose(found[i], expected[i], rtol=1e-5, atol=0) for i in range(size)),
        notes=tuple(notes),
    )


def caida(contest: Contest) -> Timings:
    import igraph

    graph = shared_graph("as-caida20071105.txt")
    network = igraph.Graph.TupleList((row[:2] for row in link_rows(graph)), directed=True)

    solve = ["apsp", graph, "--unweighted"]
    peer_seconds, expected = contest.time_peer(network.average_path_length)
    return Timings(
        work=f"average_path_length of {graph.name}, n = {network.vcount()}, unweighted",
        peer_seconds=peer_seconds,
        runnel_seconds=contest.time_runnel(*solve),
        agree=math.isclose(contest.runnel(*solve)["mean"], expected, rel_tol=1e-12),
    )


def new_york(contest: Contest) -> Timings:
    """The peer is Runnel's own searching."""
    import runnel

    path = shared_graph("new_york.gr.gz", ROADS)
    graph = runnel.read_graph(path)
    sources, targets, ends = (
        (ROADS / f"new_york_{name}.txt").read_text().split()
        for name in ("sources", "targets", "pairs")
    )

    def table(of: runnel.Graph, method: Literal["auto", "dijkstra"]) -> runnel.Distances:
        return runnel.distances(of, sources=sources, targets=targets, method=method, backend="cpu")

    searching, expected = contest.time_peer(lambda: table(graph, "dijkstra"))
    seconds, found = contest.time_peer(lambda: table(graph, "auto"))
    preparing, prepared = contest.time_peer(graph.prepare)
    once_prepared, again = contest.time_peer(lambda: table(prepared, "auto"))
    runnel.route(prepared, ends[0], ends[1])
    start = time.perf_counter()
    for source, target in zip(ends[:2000:2], ends[1:2000:2], strict=True):
        runnel.route(prepared, source, target)
    milliseconds_a_route = time.perf_counter() - start
    pairs = "apsp", path, "--pairs", ROADS / "new_york_pairs.txt", "-o", contest.folder / "d.npy"
    pairs_searched = contest.time_runnel(*pairs, "--method", "dijkstra")
    return Timings(
        work=f"searches for a table of {len(sources)} x {len(targets)} in {path.name}",
        peer_seconds=searching,
        runnel_seconds=seconds,
        agree=np.array_equal(found, expected) and np.array_equal(again, expected),
        notes=(
            ratio(f"Once prepared, in {preparing:.2f} s", once_prepared, searching),
            f"A route, once prepared: {milliseconds_a_route:.3f} ms",
            ratio(f"{len(ends) // 2} pairs", contest.time_runnel(*pairs), pairs_searched),
        ),
    )


CASES = [
    Case("scipy-philadelphia", "scipy", philadelphia),
    Case("igraph-caida", "igraph", caida),
    Case("searches-new-york", "runnel", new_york),
]
