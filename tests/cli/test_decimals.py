"""Decimal weights give what arithmetic on whole numbers does, to the bit."""

from pathlib import Path

import numpy as np
import pytest
from program import refusal, run, run_json, write
from scipy.sparse.csgraph import csgraph_from_dense, floyd_warshall

NUMBERS = Path(__file__).resolve().parent / "numbers"


@pytest.fixture(params=["dense", "sparse", "dijkstra"])
def how(request, backend):
    if request.param == "dijkstra" and backend != "cpu":
        pytest.skip("only the cpu searches")
    return ["--backend", backend, "--method", request.param]


def long_rows(name, *flags):
    run("apsp", NUMBERS / name, "--verify", "-o", "out.csv", "--output-format", "long", *flags)
    return Path("out.csv").read_text().splitlines()[1:]


def test_the_samples_give_their_own_digits(how):
    assert long_rows("money.csv", *how) == ["A,B,250000.01", "A,C,1484567.9", "B,C,1234567.89"]
    assert long_rows("whole_beside_fraction.csv", *how) == ["A,B,16777217", "C,D,0.5"]
    assert "A,C,0.03" in long_rows("small_beside_negative.csv", *how)
    assert "A,C,3.3" in long_rows("on_the_limit.csv", "--max-distance", "3.3", *how)
    assert long_rows("negative_limit.csv", "--max-distance=-0.5", *how) == ["A,B,-1"]


@pytest.mark.parametrize("precision", ["auto", "i32", "f64"])
def test_a_route_that_is_a_cent_shorter_wins(precision):
    flags = ["--path", "A", "C", "--verify", "--precision", precision]
    answer = run_json("apsp", NUMBERS / "near_tie.csv", *flags)
    assert (answer["path"], answer["distance"]) == (["A", "B", "C"], 300000)


def test_a_seeded_graph_is_exact_in_every_output(how):
    n, random = 61, np.random.default_rng(14)
    height = random.integers(0, 50_000_000, n)
    cents = random.integers(1, 60, (n, n)) + height[:, None] - height
    ring = np.roll(np.eye(n, dtype=bool), 1, axis=1)
    cents = np.where(ring | (random.random((n, n)) < 0.05), cents, np.inf)
    np.fill_diagonal(cents, np.inf)
    lines = [f"a {a + 1} {b + 1} {cents[a, b] / 100:.2f}" for a, b in np.argwhere(cents < np.inf)]
    write("g.gr", "\n".join([f"p sp {n} {len(lines)}", *lines, ""]))
    exact = floyd_warshall(csgraph_from_dense(cents, null_value=np.inf))
    limit = np.sort(exact.ravel())[n * n * 2 // 3]
    kept = exact <= limit

    flags = [f"--max-distance={limit / 100:.2f}", "--verify", "--predecessors", "before.npy"]
    summary = run_json("apsp", "g.gr", "-o", "d.npy", *flags, *how)
    np.testing.assert_array_equal(np.load("d.npy"), np.where(kept, exact / 100, np.inf))
    assert summary["sum"] == exact[kept].sum() / 100
    assert summary["max"] == limit / 100
    sources, targets = np.nonzero(kept & ~np.eye(n, dtype=bool))
    last = np.load("before.npy")[sources, targets]
    assert (exact[sources, last] + cents[last, targets] == exact[sources, targets]).all()


def test_pairs_and_summaries_keep_every_digit():
    write("pairs.txt", "A C\nA B\n")
    answer = run_json("apsp", NUMBERS / "money.csv", "--pairs", "pairs.txt", "--verify")
    assert [pair["distance"] for pair in answer["pairs"]] == [1484567.9, 250000.01]
    assert answer["sum"] == 1734567.91
    text = run("apsp", NUMBERS / "money.csv")
    assert "min 250000.01, max 1484567.9" in text
    assert "type i32 in units of 0.01" in text


def test_parallel_edges_and_products_are_summed_exactly(backend):
    write("twice.csv", "from,to,w\nA,B,0.1\nA,B,0.2\n")
    assert run_json("apsp", "twice.csv", "--duplicates", "sum", "--backend", backend)["max"] == 0.3
    np.save("a.npy", [[1.1, 250000.01]])
    np.save("b.npy", [[2.2, np.inf], [9, -0.02]])
    run("minplus", "a.npy", "b.npy", "-o", "c.npy", "--backend", backend)
    assert np.load("c.npy").tolist() == [[3.3, 249999.99]]


def test_float32_is_only_for_those_who_give_it_or_ask():
    thirds = np.array([[0, 1 / 3], [np.inf, 0]])
    for given, flags, result in [
        (np.float64, [], np.float64),
        (np.float32, [], np.float32),
        (np.float64, ["--precision", "f32"], np.float32),
    ]:
        np.save("w.npy", thirds.astype(given))
        run("apsp", "w.npy", "-o", "d.npy", "--verify", *flags)
        assert np.load("d.npy").dtype == result
        assert np.load("d.npy")[0, 1] == result(1 / 3)


def test_refusals_name_the_units_and_the_way_on(backends):
    write("g.csv", "from,to,w\nA,B,123456789.01\n")
    assert "in units of 0.01" in refusal(2, "apsp", "g.csv", "--precision", "i32")
    if not backends["gl-fragment"]["available"]:
        pytest.skip("gl-fragment is unavailable")
    assert "--precision f32" in refusal(2, "apsp", "g.csv", "--backend", "gl-fragment")
