"""`runnel kernel` against NumPy."""

import io
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from program import BACKENDS, ROOT, attempt, command_line, files_here, refusal, run, run_json, write

KERNELS = ROOT / "assets" / "kernels"
SAXPY = KERNELS / "saxpy.kernel"
DOT = KERNELS / "dot.kernel"
GPU_BACKENDS = ("cuda", "gl-compute", "gl-fragment")

MOVE = """
struct State { vec3 position; uint steps; };
struct Body { State state; int charge; mat4 pose; };
kernel void move(uniform vec3 by, in Body body, out Body moved, out int sign_of_charge) {
  moved = body;
  moved.state = State(body.state.position + by, body.state.steps + 1u);
  moved.pose[3][0] = 7.0;
  sign_of_charge = sign(body.charge);
}
"""
BODY = ("by=1,2,3", "body.state.position=p.npy", "body.state.steps=4", "body.charge=c.npy")

on_each_gpu_backend = pytest.mark.parametrize("backend", GPU_BACKENDS, indirect=True)


def saved(name, *shape):
    """Asymmetric random numbers, which are also left in NAME.npy."""
    array = np.random.default_rng(list(name.encode())).uniform(-1, 1, shape).astype(np.float32)
    np.save(name, array)
    return array


def result_of(*arguments):
    run("kernel", *arguments, "-o", "out.npy")
    return np.load("out.npy")


def assert_close(actual, expected, tolerance=1e-6):
    assert actual.shape == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def test_arrays_of_lower_rank_are_repeated(backend):
    x, y = saved("x", 31), saved("y", 5, 7, 31)
    result = result_of(SAXPY, "a=-2.5", "x=x.npy", "y=y.npy", "--backend", backend)
    assert result.dtype == np.float32
    assert_close(result, -2.5 * x + y)


def test_a_matrix_product_is_numpys(backend):
    a, b = saved("a", 3, 67, 4, 4), saved("b", 4, 4)
    assert_close(
        result_of(KERNELS / "mat4.kernel", "a=a.npy", "b=b.npy", "--backend", backend), a @ b
    )


def test_a_kernel_and_a_reduction_run_in_turn(backend):
    x, y = saved("x", 37, 101), saved("y", 101)
    arguments = (DOT, "x=x.npy", "y=y.npy", "--backend", backend)
    assert_close(result_of(*arguments), (x * y).sum(dtype=float), 1e-4)
    assert_close(result_of(*arguments, "--axis", 1), x @ y, 1e-5)


def test_struct_members_are_arrays_of_their_own(backend):
    position, pose = saved("p", 11, 3), saved("m", 11, 4, 4)
    charge = np.arange(-5, 6)
    np.save("c.npy", charge)
    outputs = ("moved.state.position", "moved.state.steps", "moved.pose", "sign_of_charge")
    flags = [word for name in outputs for word in ("-o", f"{name}={name}.npy")]
    kernel = write("move.kernel", MOVE)
    summary = run_json("kernel", kernel, *BODY, "body.pose=m.npy", *flags, "--backend", backend)

    moved, steps, new_pose, signs = (np.load(f"{name}.npy") for name in outputs)
    pose[:, 0, 3] = 7  # The kernel's [column][row].
    assert_close(moved, position + np.array([1, 2, 3]))
    assert_close(new_pose, pose, 0)
    assert (steps.dtype, steps.tolist()) == (np.uint32, [5] * 11)
    assert (signs.dtype, signs.tolist()) == (np.int32, np.sign(charge).tolist())
    assert summary["outputs"]["moved.charge"]["values"] == charge.tolist()


def test_name_picks_one_function():
    x = saved("x", 3, 5)
    assert_close(result_of(DOT, "--kernel", "multiply", "x=x.npy", "y=2"), 2 * x)
    assert_close(result_of(DOT, "--kernel", "add", "x.npy", "--axis", 0), x.sum(axis=0))


def test_any_numeric_type_and_order():
    x = np.asfortranarray(np.arange(24, dtype=">i2").reshape(2, 3, 4))
    np.save("x.npy", x)
    np.save("a.npy", np.float64(0.5))
    assert_close(result_of(SAXPY, "a=a.npy", "x=x.npy", "y=1"), 0.5 * x + 1, 0)


def test_shape_gives_iterators_their_length_and_strides_an_input():
    y = saved("y", 12)
    result = result_of(SAXPY, "a=2", "x=iter:1:0.5", "y=y.npy", "--shape", 4)
    assert_close(result, 2 * np.array([1, 1.5, 2, 2.5]) + y[::3])


def test_a_vector_iterator_has_x_along_the_last_axis():
    write("k", "kernel void keep(in ivec2 point, out ivec2 result) { result = point; }")
    rows, columns = np.mgrid[0:2, 0:3]
    expected = np.stack([10 + columns, 20 - 2 * rows], axis=-1)
    assert_close(result_of("k", "iter:10,20:1,-2", "--shape", "2,3"), expected, 0)


def test_the_output_takes_the_shape_of_a_gather_array():
    padded = np.pad(saved("image", 13, 17), 1, mode="edge")
    across = (padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:]) / 4
    expected = (across[:-2] + 2 * across[1:-1] + across[2:]) / 4
    assert_close(result_of(KERNELS / "blur.kernel", "image.npy"), expected)


def test_single_values_and_empty_arrays():
    assert_close(result_of(SAXPY, "a=2", "x=3", "y=4"), 10)
    empty = saved("x", 0)
    assert_close(result_of(SAXPY, "a=2", "x=x.npy", "y=4"), empty)


def test_the_summary_has_the_values_and_the_device():
    arguments = ("kernel", SAXPY, "a=2", "x=1,2,3", "y=0.1")
    summary = run_json(*arguments)
    assert summary["outputs"] == {
        "result": {"type": "float", "shape": [3], "path": None, "values": [2.1, 4.1, 6.1]}
    }
    assert (summary["kernel"], summary["reduction"]) == ("saxpy", None)
    text = run(*arguments)
    assert summary["device"] in text
    assert ("a software renderer" in text) == summary["software"]
    assert run(*arguments, "--quiet") == "result = 2.1 4.1 6.1\n"


def test_a_large_result_is_not_printed_whole():
    arguments = ("kernel", SAXPY, "a=1", "x=iter:0:1", "y=0", "--shape", 1000)
    assert run(*arguments, "--quiet").startswith("result = 0 1 2 3 4 5 ... (1000 of float;")
    assert run_json(*arguments)["outputs"]["result"]["values"] is None


def test_an_array_may_come_and_go_through_pipes():
    x = saved("x", 5)
    arguments = ("kernel", SAXPY, "a=2", "x=-", "y=0", "-o", "-")
    outcome = attempt(*arguments, input=Path("x.npy").read_bytes())
    assert_close(np.load(io.BytesIO(outcome.stdout)), 2 * x)
    assert "Back end" in outcome.stderr


def test_compare_runs_every_back_end_or_says_why_not(backends):
    np.save("x.npy", [1, np.nan, np.inf, -7])
    arguments = ("kernel", SAXPY, "a=2", "x=x.npy", "y=1", "--compare")
    summary = run_json(*arguments, "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), [3, np.nan, np.inf, -13])
    assert tuple(entry["backend"] for entry in summary["comparison"]) == BACKENDS
    text = run(*arguments)
    for entry in summary["comparison"]:
        if backends[entry["backend"]]["available"]:
            assert (entry["differences"], entry["largest_difference"]) == (0, 0)
            assert entry["seconds"]["compute"] > 0
            assert entry["seconds"]["compile"] >= 0
            assert entry["device"] in text
        else:
            assert entry["reason"] in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a=1 x=1", "saxpy.kernel:4: nothing is bound to 'y'"),
        ("a=1 x=1 y=1 z=1", "saxpy has no input 'z'\nIts inputs are: a, x, y"),
        ("a=1 x=1 y=1 x=2", "'x' is bound twice"),
        ("a=1 x=1 y=", "'y' is bound to nothing"),
        ("a=1 x=1 five.npy", "NAME=five.npy"),
        ("a=1 x=1 y=1 result=r.npy", "Try --output result=r.npy"),
        ("a=1 x=1 y=1 -o z=r.npy", "saxpy has no output 'z'"),
        ("a=1 x=1,2,3 y=five.npy", "'x' has shape (3) and the output (5)"),
        ("a=1,2 x=1 y=1", "'a' is a uniform, so it takes one float, not 2"),
        ("a=1e39 x=1 y=1", "cannot hold 1e+39"),
        ("a=1 x=1;2 y=1", "x=1;2: this is neither numbers"),
        ("a=1 x=absent.npy y=1", "absent.npy: "),
        ("a=1 x=deep.npy y=1", "at most 4 axes"),
        ("a=iter:0:1 x=1 y=1", "'a' cannot be an iterator"),
        ("a=1 x=iter:0 y=1", "iter:FIRST:STEP"),
        ("a=1 x=iter:0:1 y=1", "Try --shape N"),
        ("a=1 x=1 y=1 --shape 2x3", "such as 480,640"),
        ("a=1 x=1 y=1 --shape 9999999,9999999", "9999999"),
        ("a=1 x=1 y=1 --axis 0", "--axis is for a reduction"),
        ("a=1 x=1 y=1 --kernel daxpy", "Try --kernel saxpy"),
        ("a=1 x=1 y=1 --compare --backend cuda", "exclude each other"),
        ("a=1 x=1 y=1 --variant tuned", "--variant"),
        ("a=1 x=1 y=1 -o r.csv", ".npy"),
        ("a=1 x=1 y=five.npy -o five.npy", "would replace the input"),
        ("a=1 x=1 y=1 -o - --json", "standard output"),
    ],
)
def test_a_bad_request_is_refused(arguments, message):
    saved("five", 5)
    saved("deep", 1, 1, 1, 1, 1)
    assert message in refusal(2, "kernel", SAXPY, *arguments.split())
    assert files_here() == {"five.npy", "deep.npy"}


def test_members_must_suit_their_types_and_each_other():
    saved("p", 11, 3)
    saved("m", 7, 4, 4)
    np.save("c.npy", [0.5])
    arguments = ("kernel", write("move.kernel", MOVE), *BODY)
    assert "c.npy: the entry 0.5 does not fit int32" in refusal(2, *arguments, "body.pose=m.npy")
    np.save("c.npy", 1)
    assert "(..., 4, 4), not (11, 3)" in refusal(2, *arguments, "body.pose=p.npy")
    assert "takes 16 numbers, not 3" in refusal(2, *arguments, "body.pose=1,2,3")
    assert "'body.state.position' has (11)" in refusal(2, *arguments, "body.pose=m.npy")
    outputs = ("-o", "moved.pose=o.npy", "-o", "moved.charge=./o.npy")
    assert "share a file" in refusal(2, *arguments, "body.pose=m.npy", *outputs)


def test_a_reduction_needs_an_axis_that_is_there():
    assert "no axis 1" in refusal(2, "kernel", DOT, "x=1,2", "y=1", "--axis", 1)
    assert "divide" in refusal(2, "kernel", DOT, "--kernel", "add", "1,2,3", "--shape", 2)


def test_several_kernels_need_a_name():
    write("k", "kernel void one(out int y) { y = 1; }\nkernel void two(out int y) { y = 2; }")
    assert "Try --kernel one or --kernel two" in refusal(2, "kernel", "k")
    assert run("kernel", "k", "--kernel", "two", "--shape", 2, "--quiet") == "y = 2 2\n"


@on_each_gpu_backend
def test_a_kernel_that_does_not_compile_is_named_by_file_and_line(backend):
    write("bad.kernel", "kernel void bad(in float x, out float y) {\n\n  y = x * missing;\n}\n")
    write("out.npy", "older")
    message = refusal(2, "kernel", "bad.kernel", "1,2", "-o", "out.npy", "--backend", backend)
    assert message.startswith("runnel: bad.kernel:3: ")
    assert "missing" in message
    assert Path("out.npy").read_text() == "older"


def test_the_output_is_checked_before_the_inputs_are_read():
    arguments = ("a=1", "x=absent.npy", "y=1", "-o", "no/folder/out.npy")
    assert "cannot write" in refusal(3, "kernel", SAXPY, *arguments)


def test_ctrl_c_stops_a_long_kernel_and_leaves_no_file():
    write(
        "k",
        """kernel void churn(out uint y) {
          for (int i = 0; i < 60000; ++i) y = (y ^ (y >> 7)) * 1664525u + uint(index(0));
        }""",
    )
    arguments = command_line("kernel", "k", "--shape", 100_000_000, "-o", "out.npy", "--compare")
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as process:
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(timeout=3) == 130
        finally:
            process.kill()
    assert files_here() == {"k"}


def test_the_default_shape_covers_every_input():
    x, y = saved("x", 3, 1), saved("y", 4)
    assert_close(result_of(SAXPY, "a=1", "x=x.npy", "y=y.npy"), x + y)


def test_a_huge_unsigned_index_is_clamped_to_the_far_end(backend):
    write("k.kernel", "kernel void f(in float x[], out float r) { r = x[4000000000u]; }")
    assert result_of("k.kernel", "x=5,6,7", "--backend", backend).tolist() == [7, 7, 7]


@on_each_gpu_backend
@pytest.mark.parametrize("bound", ["int(x) * 100000", "-1"])
def test_loops_that_a_software_renderer_cuts_short_are_refused(backend, is_software, bound):
    if not is_software:
        pytest.skip("a GPU runs every loop to its end")
    step = "++i" if bound != "-1" else ""
    loop = f"for (int i = 0; i != {bound}; {step}) r = r * 0.5 + x;"
    write("k.kernel", f"kernel void f(in float x, out float r) {{ {loop} }}")
    assert "loop" in refusal(2, "kernel", "k.kernel", "x=1,2", "--backend", backend)


def test_the_kernels_of_release_0_1_give_what_they_did(backend):
    def released(stem, *inputs):
        path = ROOT / "tests" / "released" / "0.1" / f"{stem}.kernel"
        return run("kernel", path, *inputs, "--backend", backend, "--quiet").split()

    assert released("literals", "x=1") == ["r", "=", "2654435762"]
    assert released("own_names", "x=1,2") == ["result", "=", "9", "12"]
    assert released("range", "x=3,-1,4,1,5")[2::3] == ["-1", "5"]
    np.save("image", np.array([[0, 16], [0, 0]], np.float32))
    released("blur", "image=image.npy", "-o", "blurred.npy")
    assert np.load("blurred.npy").tolist() == [[3, 9], [1, 3]]
    released("nbody", "softening=4", "bodies=0,0,0,1,3,0,0,125", "-o", "forces.npy")
    assert_close(np.load("forces.npy"), [[3, 0, 0], [-3, 0, 0]], 1e-5)
