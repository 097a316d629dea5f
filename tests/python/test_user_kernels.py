import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage

import runnel

EXAMPLES = Path(__file__).parents[2] / "assets" / "kernels"
BODIES = """
    struct State { vec3 position; int bounces; };
    struct Body { float mass; State state; };
    kernel void step_on(uniform vec3 shift, in Body body, out Body moved, out uint place) {
      moved = Body(2 * body.mass, State(body.state.position + shift, body.state.bounces - 1));
      place = uint(index(0));
    }"""


def example(stem, **options):
    return runnel.Kernel.from_file(EXAMPLES / f"{stem}.kernel", **options)


def whole_numbers(seed, *shape):
    """Small enough that float32 computes with them exactly."""
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(np.float32)


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def test_inputs_broadcast_as_in_numpy(gpu_backend):
    saxpy = example("saxpy", backend=gpu_backend)
    x, y = whole_numbers(1, 3, 1, 67), whole_numbers(2, 5, 1)
    result = saxpy(y=y, x=x, a=3)
    assert_same(result, 3 * x + y)
    assert result.flags.writeable
    assert_same(saxpy(2, x.astype(">i8")[..., ::-2], y=1), 2 * x[..., ::-2] + 1)
    assert_same(saxpy(2, np.zeros((0, 3)), 1), np.zeros((0, 3), np.float32))
    assert type(saxpy(2, 3, 4)) is np.float32
    assert saxpy(2, 3, 4) == 10


def test_a_gather_array(gpu_backend):
    image = whole_numbers(3, 19, 33)
    weights = np.outer([0.25, 0.5, 0.25], [0.25, 0.5, 0.25])
    expected = scipy.ndimage.convolve(image, weights, mode="nearest")
    assert_same(example("blur", backend=gpu_backend)(image=image), expected)


def test_matrices_are_rows_then_columns(gpu_backend):
    a, b = whole_numbers(4, 11, 4, 4), whole_numbers(5, 4, 4)
    assert_same(example("mat4", backend=gpu_backend)(a=a, b=b), a @ b)


def test_iterators(gpu_backend):
    text = "kernel void f(in int n, in vec2 at, out vec3 both) { both = vec3(at, n); }"
    kernel = runnel.Kernel(text, backend=gpu_backend)
    both = kernel(n=runnel.Iterator(5, -2), at=runnel.Iterator([10, 20], 0.5), shape=(3, 4))
    y, x = np.indices((3, 4))
    assert_same(both, np.dstack([10 + x / 2, 20 + y / 2, 5 - 2 * (4 * y + x)]).astype(np.float32))


def test_structs_and_several_outputs(gpu_backend):
    kernel = runnel.Kernel(BODIES, backend=gpu_backend)
    position = whole_numbers(6, 7, 3)
    body = {"mass": 1.5, "state": {"position": position, "bounces": np.arange(7)}}
    moved, place = kernel(shift=(1, 2, 3), body=body)
    moved, place = kernel(shift=(1, 2, 3), body=moved)
    assert_same(moved["mass"], np.full(7, 6, np.float32))
    assert_same(moved["state"]["position"], position + np.float32([2, 4, 6]))
    assert_same(moved["state"]["bounces"], np.arange(-2, 5, dtype=np.int32))
    assert_same(place, np.arange(7, dtype=np.uint32))


def test_a_structured_array_is_a_struct():
    bodies = np.zeros(5, [("state", [("bounces", "i2"), ("position", "f8", 3)]), ("mass", "f4")])
    bodies["mass"], bodies["state"]["position"] = range(5), whole_numbers(7, 5, 3)
    moved, _ = runnel.Kernel(BODIES)((0, 0, 0), bodies)
    assert_same(moved["mass"], 2 * bodies["mass"])
    np.testing.assert_array_equal(moved["state"]["position"], bodies["state"]["position"])


def test_a_kernel_and_then_a_reduction(gpu_backend):
    dot = example("dot", backend=gpu_backend)
    x, y = whole_numbers(8, 6, 131), whole_numbers(9, 131)
    assert_same(dot(x=x, y=y), (x * y).sum())
    assert_same(dot(x=x, y=y, axis=-1), x @ y)
    assert_same(dot(x=x, y=y, axis=0), (x * y).sum(axis=0))
    assert_same(dot(x=y, y=y, axis=0), y @ y)


def test_a_reduction_keeps_the_order(gpu_backend):
    chain = runnel.Kernel(
        "reduce mat4 chain(mat4 a, mat4 b) { return a * b; }", backend=gpu_backend
    )
    steps = np.sign(whole_numbers(10, 9, 4, 4))
    assert_same(chain(steps), reduce(np.matmul, steps))


def test_a_name_picks_one_function():
    assert_same(example("dot", name="multiply")([1, 2], [3, 4]), np.float32([3, 8]))
    assert example("dot", name="add")(a=[1, 2, 3]) == 6
    with pytest.raises(runnel.InputError, match=r"name=.multiply."):
        example("dot", name="subtract")


def test_a_parameter_named_like_an_option_goes_by_position():
    text = "kernel void f(uniform int axis, in int self, out int n) { n = index(axis) + self; }"
    kernel = runnel.Kernel(text)
    assert kernel(1, self=10, shape=(2, 2)).tolist() == [[10, 11], [10, 11]]
    with pytest.raises(TypeError, match="by position"):
        kernel(axis=1, self=10, shape=(2, 2))


def test_many_kernels_from_many_threads():
    def scaled(factor):
        text = f"kernel void f(in int x, out int y) {{ y = {factor} * x; }}"
        return pickle.loads(pickle.dumps(runnel.Kernel(text)))([1, 2]).tolist()

    factors = [1, 2, 3] * 4
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(scaled, factors)) == [[factor, 2 * factor] for factor in factors]


def test_mistakes_in_the_text_have_their_lines(gpu_backend, tmp_path):
    with pytest.raises(runnel.InputError, match=r"^<kernel>:2: "):
        runnel.Kernel("kernel void f(out float y) {\n  double x;\n}", backend=gpu_backend)
    path = tmp_path / "typo.kernel"
    path.write_text("kernel void f(in float x, out float y) {\n\n  y = vec3(x, x).x;\n}")
    kernel = runnel.Kernel.from_file(path, backend=gpu_backend)
    for _ in range(2):
        with pytest.raises(runnel.InputError, match=r"typo\.kernel:3: "):
            kernel([1])


def test_a_missing_file_is_reported_as_by_open():
    with pytest.raises(FileNotFoundError):
        example("absent")


def test_a_path_is_not_a_text():
    with pytest.raises(TypeError, match="from_file"):
        runnel.Kernel(EXAMPLES / "saxpy.kernel")
    with pytest.raises(runnel.InputError, match="from_file"):
        runnel.Kernel(str(EXAMPLES / "saxpy.kernel"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"a": [1, 2]}, "'a' is a uniform"),
        ({"a": runnel.Iterator(0, 1)}, "'a' cannot be an iterator"),
        ({"x": runnel.Iterator([0, 1], 1)}, "first and step of 'x'"),
        ({"x": [1, 2]}, r"'x' has shape \(2\) and the output \(3\)"),
        ({"x": np.zeros((1,) * 5)}, "at most 4 axes"),
        ({"x": [1e39]}, "does not fit float32"),
        ({"x": 1e39}, r"'x' is of type float, which cannot hold 1e\+39"),
        ({"x": runnel.Iterator(0, 1), "y": 0}, "shape="),
        ({"shape": (2, -3)}, "shape must be"),
        ({"shape": (1,) * 5}, "shape must be"),
        ({"axis": 0}, "axis is for a reduction"),
    ],
)
def test_bad_calls_are_refused(arguments, words):
    with pytest.raises(runnel.InputError, match=words):
        example("saxpy")(**{"a": 1, "x": [1, 2, 3], "y": [4, 5, 6]} | arguments)


def test_each_input_is_given_once():
    saxpy = example("saxpy")
    with pytest.raises(TypeError, match=r"saxpy\.kernel:\d+: .*'y'"):
        saxpy(1, 2)
    with pytest.raises(TypeError, match="'a' is given twice"):
        saxpy(1, 2, 3, a=1)
    with pytest.raises(TypeError, match="takes 3 inputs"):
        saxpy(1, 2, 3, 4)
    with pytest.raises(TypeError, match=r"saxpy\(a, x, y\) has no input 'z'"):
        saxpy(1, 2, z=3)


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"position": [0, 0, 0]}, r"no member 'body\.state\.bounces'"),
        (7, r"no member 'body\.state\.position'"),
        ({"position": [0, 0], "bounces": 0}, r"must be \(..., 3\)"),
        ({"position": 0, "bounces": 0}, "takes 3 numbers, not 1"),
        ({"position": [0, 0, 0], "bounces": 2**31}, "cannot hold 2147483648"),
        ({"position": [0, 0, 0], "bounces": [0.5]}, "0.5, which does not fit int32"),
        ({"position": [0, 0, 0], "bounces": [np.nan]}, "nan, which does not fit int32"),
        ({"position": [0, 0, 0], "bounces": np.uint32([2**31])}, "does not fit int32"),
        ({"position": [0, 0, 0], "bounces": np.float32([2**31])}, "does not fit int32"),
        ({"position": np.zeros((2, 3)), "bounces": [1, 2, 3]}, r"has \(3\) elements"),
    ],
)
def test_bad_structs_are_refused(state, words):
    with pytest.raises(runnel.InputError, match=words):
        runnel.Kernel(BODIES)(shift=(0, 0, 0), body={"mass": 1, "state": state})


@pytest.mark.parametrize(
    ("terms", "options", "words"),
    [
        ([], {}, "nothing to reduce"),
        ([1, 2], {"axis": 1}, "no axis 1"),
        ([1, 2], {"axis": -2}, "no axis -2"),
        ([1, 2, 3], {"shape": 2}, "divide"),
    ],
)
def test_bad_reductions_are_refused(terms, options, words):
    with pytest.raises(runnel.InputError, match=words):
        example("dot", name="add")(terms, **options)
