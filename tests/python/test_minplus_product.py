import numpy as np
import pytest
import scipy.sparse

import runnel


def plain(a, b):
    a, b = np.asarray(a, dtype=np.float64), np.asarray(b, dtype=np.float64)
    return np.min(a[:, :, None] + b[None, :, :], axis=1, initial=np.inf)


def factors(rows, depth, columns, *, whole):
    """Of both signs, with enough infinities that some results are infinite too."""
    random = np.random.default_rng([rows, depth, columns])
    pair = [random.uniform(-900, 900, shape) for shape in [(rows, depth), (depth, columns)]]
    for factor in pair:
        factor[random.random(factor.shape) < 0.8] = np.inf
    return [np.round(factor) if whole else factor for factor in pair]


@pytest.mark.parametrize("sizes", [(1, 1, 1), (67, 31, 130), (5, 0, 3), (0, 4, 3), (3, 4, 0)])
def test_whole_numbers_are_exact(backend, sizes):
    a, b = factors(*sizes, whole=True)
    product = runnel.minplus(a, b, backend=backend)
    np.testing.assert_array_equal(product, plain(a, b), strict=True)
    assert product.flags.writeable


def test_float32_factors_give_float32_sums(backend):
    a, b = (factor.astype(np.float32) for factor in factors(40, 33, 70, whole=False))
    expected = plain(a, b).astype(np.float32)
    np.testing.assert_array_equal(runnel.minplus(a, b, backend=backend), expected, strict=True)


def test_float64_is_computed_in_full_or_refused(backend):
    a, b = factors(40, 33, 70, whole=False)
    if backend == "gl-fragment":
        with pytest.raises(runnel.UnsupportedError, match='backend="auto" or dtype="float32"'):
            runnel.minplus(a, b, backend=backend)
        with pytest.raises(runnel.UnsupportedError, match='Try backend="auto"'):
            runnel.minplus([[0, 2**40]], [[0], [2**40]], backend=backend)
    else:
        np.testing.assert_array_equal(runnel.minplus(a, b, backend=backend), plain(a, b))
    narrow = runnel.minplus(a, b, dtype=np.float32, backend=backend)
    assert narrow.dtype == np.float32
    np.testing.assert_allclose(narrow, plain(a, b), atol=2e-4)


def test_dtype_widens_before_adding():
    a, b = np.float32([[1e6 + 0.5]]), np.float32([[1e-3]])
    assert runnel.minplus(a, b, dtype="float64")[0, 0] == float(a[0, 0]) + float(b[0, 0])


def test_large_whole_numbers_stay_exact():
    assert runnel.minplus([[2**50, 2**51]], [[1], [0]])[0, 0] == 2**50 + 1


def test_huge_numbers_round_but_never_turn_into_none():
    assert runnel.minplus([[1e30, 3]], [[1, 1e30], [1e40, 1e30]]).tolist() == [[1e30, 1e30]]
    with pytest.raises(runnel.UnsupportedError, match='dtype="float64"'):
        runnel.minplus(np.float32([[3e38]]), np.float32([[3e38]]))


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, ">f4", ">f8"])
def test_any_type_and_layout(dtype):
    values = np.random.default_rng(1).integers(0, 9, (12, 20)).astype(dtype)
    a, b = values[::-1, ::2], values.T[:10]
    np.testing.assert_array_equal(runnel.minplus(a, b), plain(a, b))


def test_a_masked_entry_is_none():
    a = np.ma.masked_equal([[0, 5], [0, 0]], 0)
    np.testing.assert_array_equal(runnel.minplus(a, [[1], [2]]), [[7], [np.inf]])


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ([[1, 2]], [[1, 2]], "b needs a row for each column of a"),
        ([1, 2], [[1], [2]], r"a must be a matrix.*\(2,\)"),
        ([[1]], [[2, np.nan]], r"b\[0, 1\] is nan"),
        ([[-np.inf]], [[1]], r"a\[0, 0\] is -inf"),
    ],
)
def test_bad_factors_are_refused(a, b, words):
    with pytest.raises(runnel.InputError, match=words):
        runnel.minplus(a, b)


def test_a_sparse_matrix_is_refused():
    with pytest.raises(TypeError, match="a is a sparse matrix"):
        runnel.minplus(scipy.sparse.csr_array([[1.0]]), [[1]])


def test_a_product_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError):
        runnel.minplus(np.zeros((10**6, 1)), np.zeros((1, 10**6)))
