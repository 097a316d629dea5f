"""Every back end against the tables of right answers, and against SciPy."""

import csv
from pathlib import Path

import numpy as np
import pytest
from program import CASES, NO_PATH_INT32, SHARED, attempt, refusal, run, run_json
from scipy.sparse.csgraph import csgraph_from_dense, floyd_warshall

GRAPHS = SHARED / "data" / "graphs"
FILES = CASES.with_name("files")

# The largest graphs that take about a second on two cores. `auto` gets them all.
MOST_VERTICES_ON_CPU = {"dense": 3500, "sparse": 30000, "bellman-ford": 5000, "dijkstra": 7500}
MOST_VERTICES_IN_SOFTWARE = 500
# One large graph is worth the wait, in several panels of textures.
ALWAYS_SOLVED = {("rome99.gr", "gl-fragment", "sparse")}


def rows_of(folder):
    table = folder / "ANSWERS.tsv"
    if not table.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"there is no {table}"))]
    rows = csv.DictReader(table.read_text().splitlines(), delimiter="\t")
    return [pytest.param(row, id=f"{row['file']} {row['flags']}".strip()) for row in rows]


LONG_FRACTIONS = {"full_symmetric.mtx", "piedmont.graphml", "Anaheim_net.tntp"}


def check_row(folder, row, backend="auto", method="auto"):
    arguments = ["apsp", folder / row["file"], *row["flags"].split(), "--backend", backend]
    if "--method" not in row["flags"]:
        arguments += ["--method", method]
    if row["exit"] != "0":
        refusal(int(row["exit"]), *arguments)
        return
    if backend == "gl-fragment" and float(row["max"]) >= NO_PATH_INT32:
        # It has no types that hold such distances exactly, and must say so rather than round.
        assert "f64" in refusal(2, *arguments)
        return

    if backend == "gl-fragment" and row["file"] in LONG_FRACTIONS:
        assert "--precision f32" in refusal(2, *arguments)
        arguments += ["--precision", "f32"]

    summary = run_json(*arguments)
    vertices = int(row["vertices"])
    assert backend in {"auto", summary["backend"]}
    assert method in {"auto", summary["method"]}
    assert summary["vertices"] == vertices
    assert summary["reachable_pairs"] == int(row["reachable_pairs"])
    assert summary["reachable_pairs"] + summary["unreachable_pairs"] == vertices * (vertices - 1)

    found = [summary[key] for key in ("min", "max", "sum")]
    expected = [row[key] for key in ("min", "max", "sum")]
    if all(number.lstrip("-").isdigit() for number in expected):
        assert [repr(number) for number in found] == expected
    else:
        assert found == pytest.approx([float(number) for number in expected], rel=1e-5, abs=0)
    assert summary["mean"] == pytest.approx(
        summary["sum"] / summary["reachable_pairs"], abs=0, rel=1e-12
    )


@pytest.mark.parametrize("row", rows_of(CASES))
def test_cases_that_other_tools_get_wrong(row, backend):
    check_row(CASES, row, backend, "dense")


@pytest.mark.parametrize("method", ["auto", "sparse", "bellman-ford", "dijkstra"])
@pytest.mark.parametrize("row", rows_of(CASES))
def test_cases_by_the_other_methods(row, method):
    check_row(CASES, row, method=method)


@pytest.mark.parametrize("row", rows_of(FILES))
def test_files_as_other_tools_save_them(row):
    arguments = ["apsp", FILES / row["file"], *row["flags"].split()]
    if row["or_error"] and attempt(*arguments).code != 0:
        assert row["or_error"] in refusal(2, *arguments).replace(str(FILES / row["file"]), "")
    else:
        check_row(FILES, row)


@pytest.mark.parametrize("row", rows_of(GRAPHS))
def test_public_graphs(row):
    check_row(GRAPHS, row)


def skip_beyond(most, row):
    # A row of zones counts only those, but tiles cover the whole graph.
    same_graph = [case.values[0] for case in rows_of(GRAPHS) if case.id.split()[0] == row["file"]]
    if max(int(other["vertices"] or 0) for other in same_graph) > most:
        pytest.skip(f"over {most} vertices, which is slow this way without a GPU")


@pytest.mark.parametrize("row", rows_of(GRAPHS))
def test_public_graphs_by_searching(row):
    skip_beyond(MOST_VERTICES_ON_CPU["dijkstra"], row)
    check_row(GRAPHS, row, "cpu", "dijkstra")


@pytest.mark.parametrize("method", ["dense", "sparse", "bellman-ford"])
@pytest.mark.parametrize("row", rows_of(GRAPHS))
def test_public_graphs_by_each_method(row, method, backend, is_software):
    if (backend, method) == ("gl-fragment", "bellman-ford"):
        pytest.skip("gl-fragment has only the methods by tiles")
    if backend == "cpu":
        skip_beyond(MOST_VERTICES_ON_CPU[method], row)
    elif is_software and (row["file"], backend, method) not in ALWAYS_SOLVED:
        skip_beyond(MOST_VERTICES_IN_SOFTWARE, row)
    check_row(GRAPHS, row, backend, method)


@pytest.mark.skipif(not GRAPHS.exists(), reason=f"there is no {GRAPHS}")
@pytest.mark.parametrize("name", ["nthu_c01.2", "nthu_c05.3"])
def test_binary_graphs_give_their_outputs_byte_for_byte(name, backend):
    run("apsp", GRAPHS / name, "-o", "answer", "--backend", backend)
    assert Path("answer").read_bytes() == (GRAPHS / f"{name}.out").read_bytes()


def sparse_weights(size, seed):
    random = np.random.default_rng(seed)
    weights = random.integers(0, 1000, (size, size)).astype(float)
    weights[random.random((size, size)) > 2 / size] = np.inf
    return weights


def solve(weights, *flags):
    np.save("weights.npy", weights)
    run("apsp", "weights.npy", "--zero", "edge", "--method", "dense", "-o", "distances.npy", *flags)
    return np.load("distances.npy")


def solve_with_scipy(weights, directed=True):
    return floyd_warshall(csgraph_from_dense(weights, null_value=np.inf), directed=directed)


@pytest.mark.parametrize("directed", [True, False], ids=["directed", "undirected"])
def test_whole_weights_are_exact(backend, directed):
    weights = sparse_weights(263, seed=1)
    flag = "--directed" if directed else "--undirected"
    found = solve(weights, flag, "--backend", backend)
    np.testing.assert_array_equal(found, solve_with_scipy(weights, directed))


def test_negative_weights_are_exact(backend):
    # Moving each vertex up or down makes many weights negative and changes no cycle's length.
    height = np.random.default_rng(2).integers(0, 2000, 131)
    weights = sparse_weights(131, seed=3) + height[:, None] - height[None, :]
    found = solve(weights, "--backend", backend)
    np.testing.assert_array_equal(found, solve_with_scipy(weights))


@pytest.mark.parametrize(
    ("precision", "dtype", "error"), [("f32", np.float32, 1e-5), ("auto", np.float64, 1e-13)]
)
def test_fractional_weights_are_within_rounding(backend, precision, dtype, error):
    weights = sparse_weights(131, seed=4) / 7
    if (backend, precision) == ("gl-fragment", "auto"):
        assert "f64" in refusal(2, "apsp", "--precision", "f64", "--backend", backend)
        return
    found = solve(weights, "--precision", precision, "--backend", backend)
    assert found.dtype == dtype
    np.testing.assert_allclose(found, solve_with_scipy(weights), rtol=error)


def test_every_listed_variant_runs_by_name(backend, backends):
    names = [entry["name"] for entry in backends[backend]["variants"] if entry["job"] == "apsp"]
    assert "tuned" in names
    expected = run_json("apsp", "--backend", "cpu")["sum"]
    for name in names:
        summary = run_json("apsp", "--backend", backend, "--variant", name, "--method", "dense")
        assert (summary["variant"], summary["sum"]) == (name, expected)
