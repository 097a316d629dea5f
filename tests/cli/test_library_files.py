"""Random graphs as NetworkX and SciPy save them, against those libraries' own distances."""

import io
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from program import refusal, run
from scipy.sparse.csgraph import shortest_path

SEEDS = range(4)
NAMES = ["Köln", "Le Mans", "O'Hare", "a&b", "007", "7", "東京", "x[1]"]
OTHER_VALUES = ['it\'s, {a}: "b" ]', {"weight": 99, "more": [1, 2]}, [3, 4], 2**40, True]


def distances(name, *flags, **options):
    run("apsp", name, "--backend", "cpu", "-o", "d.npy", *flags, **options)
    return np.load("d.npy")


def random_graph(seed):
    random = np.random.default_rng(seed)
    graph = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph][seed % 4]()
    ends = [*enumerate(random.permutation(len(NAMES))), *random.integers(0, len(NAMES), (12, 2))]
    for source, target in ends:
        kind = [int, float, np.float64][random.integers(3)]
        note = OTHER_VALUES[random.integers(len(OTHER_VALUES))]
        graph.add_edge(
            NAMES[source], NAMES[target], note=note, weight=kind(random.integers(400) / 4)
        )
    return graph


def check_distances(graph, name, *flags):
    found = distances(name, *flags)
    labels = Path("d.labels.txt").read_text(encoding="utf-8").splitlines()
    np.testing.assert_array_equal(found, nx.floyd_warshall_numpy(graph, labels))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("delimiter", ["\t", ",", "; "])
def test_edge_lists_with_dictionaries(seed, delimiter):
    graph = random_graph(seed)
    nx.write_edgelist(graph, "g", delimiter=delimiter)
    check_distances(graph, "g", "--directed" if graph.is_directed() else "--undirected")


@pytest.mark.parametrize("seed", SEEDS)
def test_gml(seed):
    graph = random_graph(seed)
    nx.write_gml(graph, "g")
    check_distances(graph, "g")


@pytest.mark.parametrize("seed", SEEDS)
def test_pajek(seed):
    graph = random_graph(seed)
    for *_, attributes in graph.edges(data=True):
        attributes["note"] = "a b"
    nx.write_pajek(graph, "g")
    check_distances(graph, "g")


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (nx.write_adjlist, "an adjacency list"),
        (nx.write_multiline_adjlist, "a multiline adjacency list"),
        (nx.write_gexf, "GEXF"),
    ],
)
def test_other_files_of_networkx_are_refused_by_name(write, name):
    write(nx.cycle_graph(5), "g.txt")
    assert f"this is {name}" in refusal(2, "apsp", "g.txt", "--unweighted")


def random_coordinates(seed, dtype):
    """With stored zeros, and entries that share a place."""
    random = np.random.default_rng(seed)
    rows, columns, values = random.integers(0, 12, (3, 50))
    return scipy.sparse.coo_array((values.astype(dtype), (rows, columns)), shape=(12, 12))


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
@pytest.mark.parametrize(("seed", "dtype"), [*enumerate([float, "f4", "u2", bool])])
def test_sparse_matrices(layout, seed, dtype):
    matrix = random_coordinates(seed, dtype)
    matrix = matrix.tobsr((2, 3)) if layout == "bsr" else matrix.asformat(layout)
    rows = matrix.tocsr(copy=True)
    if layout in {"bsr", "dia"}:
        rows.eliminate_zeros()
        matrix.data = np.asfortranarray(matrix.data) if seed % 2 else matrix.data
    scipy.sparse.save_npz("g.npz", matrix, compressed=seed < 2)
    found = distances("-", input=Path("g.npz").read_bytes()) if seed == 0 else distances("g.npz")
    np.testing.assert_array_equal(found, shortest_path(rows.astype(float), method="D"))


def save_csr(**changes):
    arrays = {"format": b"csr", "shape": (2, 2), "data": [5.0], "indices": [1], "indptr": [0, 1, 1]}
    np.savez("g.npz", **(arrays | changes))


def test_stored_zeros_nan_and_parallel_entries():
    save_csr(data=[0.0, np.nan], indices=[1, 0], indptr=[0, 1, 2])
    assert distances("g.npz").tolist() == [[0, 0], [np.inf, 0]]
    assert distances("g.npz", "--zero", "none").tolist() == [[0, np.inf], [np.inf, 0]]
    save_csr(format="csr", data=[5.0, 3.0], indices=[1, 1], indptr=[0, 2, 2])
    assert distances("g.npz")[0, 1] == 3


def test_float32_entries_give_what_a_dense_array_of_them_does():
    weights = np.random.default_rng(0).random((9, 9), np.float32)
    scipy.sparse.save_npz("g.npz", scipy.sparse.csr_array(weights))
    np.save("g.npy", weights)
    found = distances("g.npz")
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, distances("g.npy"), rtol=1e-6)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"shape": (2, 3)}, "this is 2 x 3"),
        ({"format": b"lil"}, '"lil" is unknown'),
        ({"format": b"coo"}, '"row" is missing'),
        ({"indices": [2]}, '"indices" holds 2, which is not from 0 to 1'),
        ({"indptr": [0, 1, 0]}, '"indptr" must rise'),
        ({"indptr": [0, 1]}, '"indptr" has 2 entries, not 3'),
        ({"data": [1j]}, "not a real number"),
    ],
)
def test_unsound_sparse_matrices(changes, cause):
    save_csr(**changes)
    assert cause in refusal(2, "apsp", "g.npz")


def test_damaged_archives():
    save_csr()
    whole = Path("g.npz").read_bytes()
    assert "cut short" in refusal(2, "apsp", "-", input=whole[:-30])
    changed = whole.replace(np.float64(5).tobytes(), np.float64(6).tobytes())
    assert "damaged" in refusal(2, "apsp", "-", input=changed)
    np.savez("g.npz", np.eye(2))
    assert "holds no sparse matrix" in refusal(2, "apsp", "g.npz")


def test_a_size_that_no_archive_could_hold_is_refused():
    save_csr()
    bomb = io.BytesIO()
    with zipfile.ZipFile("g.npz") as sound, zipfile.ZipFile(bomb, "w") as archive:
        for name in sound.namelist():
            archive.writestr(name, sound.read(name), zipfile.ZIP_DEFLATED)
        archive.getinfo("data.npy").file_size = 2**40
    assert "times the size of the file" in refusal(2, "apsp", "-", input=bomb.getvalue())


def test_matrix_market_of_unsigned_integers():
    matrix = random_coordinates(0, np.uint32).tocsr()
    scipy.io.mmwrite("g.mtx", matrix)
    assert "unsigned-integer" in Path("g.mtx").read_text()
    np.testing.assert_array_equal(distances("g.mtx"), shortest_path(matrix.astype(float), "D"))
