"""runnel-mpi must give what `runnel apsp` gives: for whole numbers, the same bytes."""

import os
import re
import time
from pathlib import Path

import numpy as np
import pytest
from cost_model import Machine, predict
from launcher import Job, rank, run_ranks
from program import files_here, run, run_json, write

FACTS = ("vertices", "edges", "reachable_pairs", "unreachable_pairs", "min", "max", "sum", "mean")
CPU = ("--backend", "cpu")


def write_edges(n, sources, targets, weights):
    arcs = "".join(
        f"a {a + 1} {b + 1} {w}\n" for a, b, w in zip(sources, targets, weights, strict=True)
    )
    return write("graph.gr", f"p sp {n} {len(weights)}\n{arcs}")


def random_graph(n, heaviest=1000, tilt=0):
    """Two edges a vertex, so paths are long and some are missing. A tilt makes some negative."""
    random = np.random.default_rng(n)
    sources, targets = random.integers(max(n, 1), size=(2, 2 * n))
    height = random.integers(tilt + 1, size=n)
    weights = random.integers(heaviest, size=2 * n) + height[sources] - height[targets]
    return write_edges(n, sources, targets, weights)


def compare(shared, each_rank, output="npy", method="dense"):
    """Runs a rank for each set of flags, and `runnel apsp`. Gives both summaries."""
    alone = run_json("apsp", *shared, *CPU, "--method", "dense", "-o", f"alone.{output}")
    spread = run_ranks(
        [rank(*shared, *own, "--method", method, "-o", f"spread.{output}") for own in each_rank]
    )
    assert {key: spread[key] for key in FACTS} == {key: alone[key] for key in FACTS}
    for path in Path().glob("alone.*"):
        assert Path(path.name.replace("alone", "spread")).read_bytes() == path.read_bytes()
    assert [name for name in files_here() if name.startswith(".")] == []
    return spread, alone


def test_every_rank_takes_the_reading_flags():
    Path("towns.csv").write_text("Köln,Bonn,27\nBonn,Mainz,160\n", encoding="cp1252")
    spread, _ = compare(["towns.csv", "--encoding", "cp1252"], [CPU] * 2)
    assert spread["max"] == 187


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_each_back_end_gives_the_single_device_result(backend, ranks):
    spread, _ = compare([random_graph(331, tilt=500)], [("--backend", backend)] * ranks)
    assert [entry["backend"] for entry in spread["ranks"]] == [backend] * ranks
    assert sum(entry["rows"] * entry["columns"] for entry in spread["ranks"]) == 331 * 331


@pytest.mark.parametrize("method", ["sparse", "bellman-ford"])
def test_ranks_share_out_the_sources(backend, method):
    if backend == "gl-fragment":
        pytest.skip("gl-fragment has only the methods by tiles")
    own = [CPU, ("--backend", backend), CPU]
    spread, _ = compare([random_graph(200, tilt=500)], own, method=method)
    assert (spread["method"], spread["grid"]) == (method, None)
    assert [(entry["rows"], entry["backend"]) for entry in spread["ranks"]] == [
        (66, "cpu"),
        (67, backend),
        (67, "cpu"),
    ]


def test_one_ranks_long_distances_make_the_whole_file_float64():
    compare([write_edges(3, [2, 0], [0, 1], [2**24, 1])], [CPU] * 4, method="sparse")
    assert np.load("spread.npy")[2, 1] == 2**24 + 1


def test_one_rank_may_outgrow_the_units_of_decimals():
    graph = write_edges(4, [0, 1, 2], [1, 2, 3], [10**7, 0.123456789, 0.5])
    spread = run_ranks([rank(graph, *CPU, "--method", "sparse")] * 2)
    assert (spread["reachable_pairs"], spread["min"]) == (6, 0.123456789)
    assert spread["sum"] == pytest.approx(3e7 + 4 * 0.123456789 + 1.5, rel=1e-15)


def test_auto_holds_no_matrix_for_a_sparse_graph():
    spread, _ = compare([random_graph(1500)], [CPU] * 2, "bin", "auto")
    assert spread["grid"] is None
    assert spread["method"] != "dense"


@pytest.mark.parametrize("heaviest", [99, 10**8, 10**13])
def test_decimals_give_the_single_device_result(heaviest):
    n, random = 131, np.random.default_rng(heaviest)
    ends = random.integers(n, size=(2, 2 * n))
    weights = random.integers(heaviest, size=2 * n) / 100
    graph = write_edges(n, *ends, [f"{weight:.2f}" for weight in weights])
    compare([graph, "--max-distance", f"{weights.mean() * 4:.2f}"], [CPU] * 2)


def test_ranks_with_different_back_ends_agree_on_lanes(backend):
    # The rung has only i32, where the others would take u16.
    own = [CPU, ("--backend", backend), (*CPU, "--variant", "per-pivot"), ("--backend", backend)]
    spread, alone = compare([random_graph(200, heaviest=9)], own)
    assert (alone["type"], spread["type"]) == ("u16", "i32")


@pytest.mark.parametrize("n", [0, 1, 65])
def test_ranks_may_have_no_share(backend, n):
    compare([random_graph(n)], [("--backend", backend, "--grid", "3x1" if n % 2 else "1x3")] * 3)


@pytest.mark.parametrize(
    ("ranks", "n", "layout"),
    [
        (4, 257, ("--grid", "4x1")),
        (5, 640, ()),
        (6, 703, ("--grid", "3x2", "--block", 128)),
        (2, 2100, ("--block", 1024, "--precision", "i32")),  # A panel goes in several pieces.
    ],
)
def test_any_grid_and_block(ranks, n, layout):
    compare([random_graph(n)], [(*CPU, *layout)] * ranks, output="bin")


@pytest.mark.parametrize(("step", "types"), [(1, "u16"), (300, "i32"), (2**24, "f64")])
def test_lanes_widen_as_on_one_device(step, types):
    # Searches from elsewhere miss this chain, so the first bet is on u16. Its lone heavy edge
    # leaves the cautious proof undecided even where u16 is enough.
    sources = [*range(200, 329), 0]
    targets = [*range(201, 330), 1]
    graph = write_edges(1000, sources, targets, [step] * 129 + [32700])
    spread, alone = compare([graph], [CPU] * 4)
    assert spread["type"] == alone["type"] == types


@pytest.mark.parametrize("flags", [(), ("--undirected",), ("--max-distance", 40)])
def test_a_matrix_is_read_in_parts(flags):
    random = np.random.default_rng(7)
    weights = random.integers(1, 50, size=(300, 300)).astype(np.float32)
    weights[random.random((300, 300)) < 0.98] = np.inf
    np.save("weights.npy", weights)
    compare(["weights.npy", *flags], [CPU] * 4)


def test_paths_do_not_cross_zones():
    links = np.random.default_rng(3).integers(1, 151, size=(600, 3))
    network = write(
        "city.tntp",
        "<NUMBER OF ZONES> 70\n<NUMBER OF NODES> 150\n<FIRST THRU NODE> 71\n"
        "<NUMBER OF LINKS> 600\n<END OF METADATA>\n"
        "~ init_node term_node capacity length free_flow_time ;\n"
        + "".join(f"{a} {b} 1 1 {minutes} ;\n" for a, b, minutes in links),
    )
    closed, _ = compare([network], [CPU] * 4)
    assert closed["mean"] > compare([network, "--through-zones"], [CPU] * 2)[0]["mean"]


@pytest.mark.parametrize(
    ("flags", "types", "tolerance"), [((), "f64", 1e-14), (("--precision", "f32"), "f32", 1e-6)]
)
def test_fractions_agree_within_rounding(flags, types, tolerance):
    run("generate", "random", "--size", 300, "--fractional", "-o", "graph.csv")
    run("apsp", "graph.csv", "--precision", "f64", "-o", "exact.npy")
    Path("12:30").mkdir()  # A colon means something to MPI-IO.
    assert run_ranks([rank("graph.csv", "-o", "12:30/out.npy", *flags)] * 3)["type"] == types
    np.testing.assert_allclose(np.load("12:30/out.npy"), np.load("exact.npy"), rtol=tolerance)


def test_writers_may_lock_what_they_write_as_they_do_on_nfs(monkeypatch):
    monkeypatch.setenv("ROMIO_FSTYPE_FORCE", "nfs:")
    compare([random_graph(200)], [(*CPU, "--method", "dense")] * 2)


def test_the_summary_and_the_help_are_printed_once():
    summary = Job([rank()] * 2).end().stdout.decode()
    pairs = re.search("Pairs.*", run("apsp"))[0]
    assert (summary.count(pairs), summary.count("1 x 2")) == (1, 1)
    manual = Job([rank("--help")] * 2).end().stdout.decode()
    assert (manual.count("Usage: mpirun"), manual.count("--sources")) == (1, 0)


@pytest.mark.parametrize("ranks", [1, 2])
def test_ranks_share_the_cores(ranks, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    threads = [entry["threads"] for entry in run_ranks([rank()] * ranks)["ranks"]]
    assert threads == [max(1, len(os.sched_getaffinity(0)) // ranks)] * ranks


def peak_private_bytes(ranks):
    """The most that any rank held. The pages of a mapped file belong to the system's cache."""
    job, peak = Job(ranks), 0
    while job.process.poll() is None:
        for pid in job.pids():
            try:
                status = Path(f"/proc/{pid}/status").read_text()
            except OSError:
                continue
            peak = max([peak, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
        time.sleep(0.005)
    assert job.end().code == 0
    if peak == 0:
        pytest.skip("this system does not tell a process's private memory")
    return peak * 1024


def test_no_rank_holds_the_whole_matrix():
    n = 3072
    np.save("weights.npy", np.random.default_rng(1).integers(1, 99, size=(n, n), dtype=np.int32))
    flags = (*CPU, "--precision", "i32", "--block", 64, "-o", "out.npy")
    idle = peak_private_bytes([rank(*flags)] * 4)
    share = peak_private_bytes([rank("weights.npy", *flags)] * 4) - idle
    assert 0.2 < share / (4 * n * n) < 0.75


def test_the_cost_model_counts_the_bytes_that_ranks_receive():
    flags = *CPU, "--method", "dense", "--precision", "i32"
    job = run_ranks([rank(random_graph(512), *flags)] * 4, btl="self,tcp")
    byte_a_second = Machine(relaxations=1, close_seconds=0, bus=1, link=1)
    panels = predict(byte_a_second, 512, job["grid"], job["block"]).network
    tiles = 2 * 4 * 64 * 64
    assert np.mean([entry["bytes_received"] for entry in job["ranks"]]) == panels + tiles
