"""shortest_path and floyd_warshall, beside their namesakes in SciPy."""

import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse import csgraph

import runnel

TRIANGLE = np.array([[0, 1, 0], [0, 0, 2], [4, 0, 0.0]])
METHODS = ["auto", "FW", "D", "BF", "J", "dense", "sparse", "dijkstra"]


def whole_weights(random, n=67, density=0.06):
    return random.integers(1, 200, (n, n)) * (random.random((n, n)) < density)


def fractions(random, n=67, density=0.06):
    return whole_weights(random, n, density) * random.uniform(0.5, 1, (n, n))


def with_negatives(random, weights):
    """Shifts the weights by potentials, which makes no cycle negative."""
    height = random.integers(0, 300, len(weights))
    return np.ma.array(weights + height[:, None] - height, mask=weights == 0)


def assert_same(ours, theirs):
    assert type(ours) is np.ndarray
    assert ours.flags.writeable
    assert ours.flags.c_contiguous
    assert_array_equal(ours, theirs, strict=True)


def assert_trees(weights, sources, distances, predecessors, tolerance):
    """Each predecessor lies on a shortest path, and following them ends at the source."""
    assert predecessors.dtype == np.int32
    for source, row, before in zip(sources, distances, predecessors, strict=True):
        reached = np.isfinite(row) & (np.arange(len(row)) != source)
        assert_array_equal(before == -9999, ~reached)
        ends = np.flatnonzero(reached)
        through = row[before[ends]] + weights[before[ends], ends]
        assert_allclose(through, row[ends], rtol=tolerance, atol=300 * tolerance)
        jumps = np.where(reached, before, source)
        for _ in range(len(row).bit_length()):
            jumps = jumps[jumps]
        assert (jumps == source).all()


@pytest.mark.parametrize("name", ["shortest_path", "floyd_warshall"])
def test_positional_parameters_are_scipys(name):
    def positional(function):
        parameters = inspect.signature(function).parameters.values()
        return [(p.name, p.default) for p in parameters if p.kind != p.KEYWORD_ONLY]

    assert positional(getattr(runnel, name)) == positional(getattr(csgraph, name))


@pytest.mark.parametrize("directed", [True, False])
def test_whole_numbers_are_exact_on_every_back_end(random, backend, directed):
    weights = whole_weights(random)
    ours = runnel.floyd_warshall(weights, directed, backend=backend)
    assert_same(ours, csgraph.floyd_warshall(weights, directed))


def test_fractions_have_the_accuracy_of_their_dtype(random, backend):
    weights = fractions(random)
    expected = csgraph.shortest_path(weights)
    narrow = runnel.shortest_path(weights, dtype=np.float32, backend=backend)
    assert narrow.dtype == np.float32
    assert_allclose(narrow, expected, rtol=1e-6)
    if backend == "gl-fragment":
        with pytest.raises(runnel.UnsupportedError, match=r'f64.*backend="auto"'):
            runnel.shortest_path(weights, backend=backend)
    else:
        assert_allclose(runnel.shortest_path(weights, backend=backend), expected, rtol=1e-14)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("unweighted", [False, True])
def test_every_method_takes_negative_weights(random, method, unweighted):
    weights = with_negatives(random, whole_weights(random))
    expected = csgraph.shortest_path(weights, "BF", unweighted=unweighted)
    assert_same(runnel.shortest_path(weights, method, unweighted=unweighted), expected)


DENSE_FORMS = {
    "list": np.ndarray.tolist,
    "fortran": np.asfortranarray,
    "reversed": lambda weights: weights[::-1, ::-1].copy()[::-1, ::-1],
    "big-endian": lambda weights: weights.astype(">i4"),
    "uint8": lambda weights: weights.astype(np.uint8),
    "float16": lambda weights: weights.astype(np.float16),
    "read-only": lambda weights: np.broadcast_to(weights, weights.shape),
    "nan": lambda weights: np.where(weights, weights, np.nan),
    "inf": lambda weights: np.where(weights, weights, np.inf),
    "-inf": lambda weights: np.where(weights, weights, -np.inf),
    "masked": lambda weights: np.ma.array(np.where(weights, weights, -7), mask=weights == 0),
}
SPARSE_FORMS = {
    name: getattr(sparse, name)
    for layout in ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")
    for name in (f"{layout}_array", f"{layout}_matrix")
}


@pytest.mark.parametrize("form", DENSE_FORMS | SPARSE_FORMS)
def test_every_form_of_input(random, form):
    weights = whole_weights(random, 31, 0.1)
    given = (DENSE_FORMS | SPARSE_FORMS)[form](weights)
    before = pickle.dumps(given)
    for options in ({}, {"directed": False}, {"unweighted": True}, {"indices": [3, 1]}):
        assert_same(
            runnel.shortest_path(given, **options), csgraph.shortest_path(weights, **options)
        )
    assert pickle.dumps(given) == before


def test_booleans_are_edges_of_one(random):
    edges = whole_weights(random) > 0
    assert_same(runnel.shortest_path(edges), csgraph.shortest_path(edges))


@pytest.mark.parametrize("layout", ["coo", "csc", "csr", "dok", "lil"])
@pytest.mark.parametrize("weight", [0.0, 1e-9, np.nan, np.inf])
def test_a_stored_entry_stands_for_itself(layout, weight):
    given = sparse.csr_array(([weight, 1], [1, 0], [0, 1, 2]), shape=(2, 2)).asformat(layout)
    assert_same(runnel.shortest_path(given), csgraph.shortest_path(given, "D"))


def test_the_zeros_that_fill_out_a_block_are_no_edges():
    blocks = sparse.bsr_array(TRIANGLE, blocksize=(3, 3))
    assert_same(runnel.shortest_path(blocks), csgraph.shortest_path(TRIANGLE))


@pytest.mark.parametrize("dtype", [np.float64, np.int64])
def test_duplicates_count_as_in_scipy(dtype):
    values = np.array([5, 3], dtype)
    listed = sparse.coo_array((values, ([0, 0], [1, 1])), shape=(2, 2))
    rows = sparse.csr_array((values, [1, 1], [0, 2, 2]), shape=(2, 2))
    for given, method in ((listed, "D"), (rows, "FW"), (rows, "D")):
        assert_same(runnel.shortest_path(given, method), csgraph.shortest_path(given, method))


@pytest.mark.parametrize(
    "indices", [0, -1, [2], [], (0, 0), range(3), [[0, -3], [2, 1]], np.array(1), np.zeros((0, 2))]
)
def test_indices_shape_the_result(indices):
    options = {"indices": indices, "return_predecessors": True}
    expected = csgraph.shortest_path(TRIANGLE, **options)
    for method in ("auto", "dense"):
        ours = runnel.shortest_path(TRIANGLE, method, **options)
        assert_same(ours[0], expected[0])
        assert_same(ours[1], expected[1])


@pytest.mark.parametrize("n", [0, 1, 2])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_smallest_graphs(n, form, backend):
    given = form(np.full((n, n), 5.0))
    ours = runnel.shortest_path(given, return_predecessors=True, backend=backend)
    expected = csgraph.shortest_path(given, "D", return_predecessors=True)
    assert_same(ours[0], expected[0])
    assert_same(ours[1], expected[1])


@pytest.mark.parametrize("scale", [1, 1000, 2**24 + 1, 2**40, 2**60, 1e-300])
def test_weights_of_any_size(random, scale):
    weights = sparse.csr_array(whole_weights(random) * float(scale))
    tolerance = 1e-14 if scale < 1 else 0
    assert_allclose(runnel.shortest_path(weights), csgraph.shortest_path(weights), rtol=tolerance)


def test_float32_does_not_overflow_in_silence():
    with pytest.raises(runnel.UnsupportedError, match='dtype="float64"'):
        runnel.shortest_path(TRIANGLE * 1e38, dtype="float32")


@pytest.mark.parametrize("method", ["dense", "sparse", "dijkstra"])
@pytest.mark.parametrize("density", [0.03, 1])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_predecessors_make_trees_of_shortest_paths(random, method, density, dtype):
    whole, fractional = whole_weights(random, density=density), fractions(random, density=density)
    often_zero = np.ma.array(whole // 150, mask=whole == 0)
    cases = [
        (np.ma.masked_equal(fractional, 0), True),
        (np.ma.masked_equal(fractional, 0), False),
        (often_zero, True),
        (with_negatives(random, whole), True),
        (with_negatives(random, fractional), True),
    ]
    for given, directed in cases:
        weights = given.astype(float).filled(np.inf)
        weights = weights if directed else np.minimum(weights, weights.T)
        for indices in (None, [5], [60, 2]):
            found = runnel.shortest_path(
                given, method, directed, True, indices=indices, dtype=dtype
            )
            assert_trees(weights, indices or range(67), *found, 16 * np.finfo(dtype).eps)


def test_unique_predecessors_are_scipys(random):
    weights = sparse.csr_array(fractions(random, 300, 0.2))
    _, ours = runnel.floyd_warshall(weights, return_predecessors=True)
    assert_same(ours, csgraph.floyd_warshall(weights, return_predecessors=True)[1])


def test_in_a_complete_metric_graph_every_path_is_one_edge(random):
    points = random.random((90, 3))
    weights = np.linalg.norm(points[:, None] - points, axis=2)
    _, ours = runnel.floyd_warshall(weights, return_predecessors=True)
    assert_array_equal(ours, np.where(weights > 0, np.arange(90)[:, None], -9999))


def test_overwrite_puts_the_result_in_a_fitting_input():
    expected = csgraph.floyd_warshall(TRIANGLE)
    fitting, other = TRIANGLE.copy(), TRIANGLE.astype(int)
    assert runnel.floyd_warshall(fitting, overwrite=True) is fitting
    assert_same(fitting, expected)
    assert_same(runnel.floyd_warshall(other, overwrite=True), expected)
    assert_array_equal(other, TRIANGLE)


@pytest.mark.parametrize("method", METHODS)
def test_a_negative_cycle_is_scipys_error_and_names_its_vertices(method):
    with pytest.raises(csgraph.NegativeCycleError) as caught:
        runnel.shortest_path(TRIANGLE * [-1, 1, 1], method)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert type(copy) is runnel.NegativeCycleError
    assert str(copy) == str(caught.value)
    assert copy.cycle in ([0, 1, 2], [1, 2, 0], [2, 0, 1])


def test_where_scipy_is_wrong():
    """The table of differences in docs/python.md."""
    assert runnel.shortest_path([[0, 1e-9], [0, 0]])[0, 1] == 1e-9
    assert runnel.floyd_warshall(np.ma.array(np.zeros((2, 2)), mask=[[1, 0], [1, 1]]))[0, 1] == 0
    assert runnel.floyd_warshall(np.asfortranarray(TRIANGLE))[0, 2] == 3
    assert runnel.floyd_warshall([[0, 0.7, 0], [0, 0, 0.1], [-0.8, 0, 0]])[0, 0] == 0
    with pytest.raises(runnel.NegativeCycleError):
        runnel.floyd_warshall([[-1, 1], [0, 0]])


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (np.ones(3), {}, "shape"),
        (np.ones((2, 3)), {}, r"\(2, 3\)"),
        (sparse.csr_array((2, 3)), {}, r"\(2, 3\)"),
        (None, {}, "shape"),
        (TRIANGLE, {"method": "fw"}, "'FW'"),
        (TRIANGLE, {"method": "FW", "indices": 0}, "indices"),
        (TRIANGLE, {"indices": 3}, "out of range"),
        (TRIANGLE, {"indices": [0, -4]}, "-4"),
    ],
)
def test_what_scipy_refuses_is_a_value_error_here_too(given, options, message):
    with pytest.raises(ValueError, match=r"."):
        csgraph.shortest_path(given, **options)
    with pytest.raises(ValueError, match=message):
        runnel.shortest_path(given, **options)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"dtype": int}, runnel.InputError, "float32 or float64"),
        ({"threads": -1}, runnel.InputError, "threads"),
        ({"threads": 1.5}, TypeError, "threads"),
        ({"memory": 0}, runnel.InputError, "memory"),
        ({"backend": "gl-compute", "device": 99}, runnel.DeviceError, "gl-compute"),
        ({"backend": "gl-compute", "method": "dijkstra"}, ValueError, 'backend="cpu"'),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        runnel.shortest_path(TRIANGLE, **options)


def test_what_cannot_fit_is_refused(random, gpu_backend):
    with pytest.raises(runnel.OutOfMemoryError, match="TB"):
        runnel.shortest_path(sparse.csr_array((10**6, 10**6)))
    with pytest.raises(MemoryError, match="available"):
        runnel.shortest_path(whole_weights(random), backend=gpu_backend, memory=1000)
