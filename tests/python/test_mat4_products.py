import numpy as np
import pytest

import runnel


def matrices(seed, *shape):
    return np.random.default_rng(seed).uniform(-1, 1, (*shape, 4, 4)).astype(np.float32)


@pytest.mark.parametrize("pretransposed", [False, True])
@pytest.mark.parametrize(
    ("left", "right"),
    [((3, 67), (3, 67)), ((), (5,)), ((5,), ()), ((), ()), ((1, 1), (7,)), ((0,), ())],
)
def test_products_are_numpys(backend, left, right, pretransposed):
    a, b = matrices(1, *left), matrices(2, *right)
    products = runnel.mat4(a, b, pretransposed=pretransposed, backend=backend)
    expected = a @ (b.swapaxes(-1, -2) if pretransposed else b)
    np.testing.assert_allclose(products, expected, atol=2e-6, strict=True)
    assert products.flags.writeable


@pytest.mark.parametrize("dtype", [np.int16, np.float64, ">f4"])
def test_any_type_and_layout(dtype):
    values = np.random.default_rng(3).integers(-9, 9, (10, 4, 4)).astype(dtype)
    a, b = values[::2], values[:5].swapaxes(1, 2)
    np.testing.assert_array_equal(runnel.mat4(a, b), a @ b)


def test_unaligned_and_read_only_memory():
    a = matrices(4, 9)
    shifted = np.frombuffer(b"\0" + a.tobytes(), np.float32, offset=1).reshape(a.shape)
    np.testing.assert_array_equal(runnel.mat4(shifted, np.eye(4)), a)


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        (np.eye(3), np.eye(4), r"a has shape \(3, 3\), not \(..., 4, 4\)"),
        (np.eye(4), np.zeros(16), r"b has shape \(16,\)"),
        (matrices(1, 2, 3), matrices(1, 3, 2), "the same shape, or one a single matrix"),
        (np.eye(4) * 1e39, np.eye(4), "a holds 1e.39, which does not fit float32"),
        (np.ma.masked_equal(np.eye(4), 0), np.eye(4), "a has masked entries"),
    ],
)
def test_bad_factors_are_refused(a, b, words):
    with pytest.raises(runnel.InputError, match=words):
        runnel.mat4(a, b)
