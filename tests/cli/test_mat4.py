"""`runnel mat4` against NumPy, and the classic experiment."""

import numpy as np
import pytest
from program import files_here, refusal, run, run_json

FILES = ("a.npy", "b.npy", "-o", "c.npy")


def save_factors(left_shape, right_shape):
    """Small whole numbers, whose products are exact in float32."""
    random = np.random.default_rng(1)
    left, right = (random.integers(-99, 99, shape) for shape in (left_shape, right_shape))
    np.save("a.npy", left.astype(np.float32))
    np.save("b.npy", right.astype(np.float32))
    return left, right


def assert_products(expected):
    np.testing.assert_array_equal(np.load("c.npy"), expected.astype(np.float32), strict=True)


def test_every_listed_variant_in_both_forms(backend, backends):
    names = [entry["name"] for entry in backends[backend]["variants"] if entry["job"] == "mat4"]
    assert len(names) == 2
    left, right = save_factors((7, 131, 4, 4), (7, 131, 4, 4))
    for name in names:
        flags = ["--backend", backend, "--variant", name]
        assert run_json("mat4", *FILES, *flags)["variant"] == name
        assert_products(left @ right)
        assert run_json("mat4", *FILES, *flags, "--pretransposed")["pretransposed"]
        assert_products(left @ right.swapaxes(-1, -2))


@pytest.mark.parametrize(
    ("left_shape", "right_shape"),
    [((), ()), ((), (3, 5)), ((67,), ()), ((1,), (5,)), ((), (1, 1)), ((0,), ()), ((2, 0), (2, 0))],
    ids=str,
)
def test_the_products_take_the_larger_shape(left_shape, right_shape):
    left, right = save_factors((*left_shape, 4, 4), (*right_shape, 4, 4))
    expected = left @ right
    summary = run_json("mat4", *FILES)
    assert_products(expected)
    assert summary["shape"] == list(expected.shape)
    assert (summary["products"], summary["backend"]) == (expected.size // 16, "cpu")


def test_any_numeric_type_and_order():
    left, right = save_factors((3, 4, 4), (3, 4, 4))
    np.save("a.npy", left.astype(">i2"))
    np.save("b.npy", np.asfortranarray(right, dtype=np.float64))
    assert "3, from (3, 4, 4) and (3, 4, 4)" in run("mat4", *FILES)
    assert_products(left @ right)


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ((5, 4, 4), "a.npy has shape (2, 3, 4, 4) and b.npy has (5, 4, 4)"),
        ((3, 2, 4, 4), "the same shape"),
        ((6, 3, 3), "b.npy: its shape is (6, 3, 3), not (..., 4, 4)"),
        ((16,), "not (..., 4, 4)"),
    ],
)
def test_shapes_must_agree(shape, words):
    save_factors((2, 3, 4, 4), shape)
    assert words in refusal(2, "mat4", *FILES)
    assert files_here() == {"a.npy", "b.npy"}


def test_the_output_is_a_new_npy():
    save_factors((4, 4), (4, 4))
    assert "input" in refusal(2, "mat4", "a.npy", "b.npy", "-o", "b.npy")
    assert "only .npy" in refusal(2, "mat4", "a.npy", "b.npy", "-o", "c.csv")


def test_the_classic_experiment_shows_both_rates():
    flags = ["--iterations", 3, "--size", 9, "--backend", "cpu", "--budget-ms", 0]
    table = run("bench", "mat4", *flags)
    for words in ("mat4-9, 3 iterations", "mat4-pretransposed-9", "operations/s", "bytes/s"):
        assert words in table
    assert "only mat4" in refusal(2, "bench", "apsp", *flags)
