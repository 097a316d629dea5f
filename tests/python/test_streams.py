"""Streams that stay on a device, steps, a user's own sources, and `verify` and `bench`."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import runnel

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "assets" / "kernels"


def example(file, **options):
    return runnel.Kernel.from_file(EXAMPLES / file, **options)


def test_streams_go_from_kernel_to_kernel(backend, random):
    values = random.integers(-9, 10, (5, 67)).astype(np.float32)
    x = runnel.Stream(values, backend=backend)
    saxpy = example("saxpy.kernel")
    result = saxpy(2, saxpy(3, x, 1), x)
    assert (result.shape, result.element, result.device.backend) == ((5, 67), "float", backend)
    np.testing.assert_array_equal(result.numpy(), 7 * values + 2, strict=True)
    np.testing.assert_array_equal(example("sum.kernel")(result, axis=1), (7 * values + 2).sum(1))
    np.testing.assert_array_equal(x, values)


def test_a_stream_of_structs():
    move = runnel.Kernel("""struct Body { vec2 at; int age; };
        kernel void move(in Body body, in int by, out Body moved) {
          moved = Body(body.at + by, body.age + 1);
        }""")
    by = runnel.Stream([10, 20])
    moved = move(move({"at": [[1, 2], [3, 4]], "age": 0}, by), by).numpy()
    assert (moved["at"].tolist(), moved["age"].tolist()) == ([[21, 22], [43, 44]], [2, 2])


def test_a_stream_stays_with_its_back_end():
    here, there = runnel.Stream([1.0], backend="cpu"), runnel.Stream([1.0], backend="gl-compute")
    with pytest.raises(runnel.InputError, match="different backend"):
        example("saxpy.kernel")(1, here, there)
    with pytest.raises(runnel.InputError, match="is for cpu"):
        example("saxpy.kernel", backend="cpu")(1, there, 1)


def test_steps_and_scatter_arrays(random):
    keys = random.permutation(64)
    result = example("bitonic_sort.kernel")(keys, steps=21, feed={"sorted": "keys"})
    assert result.tolist() == list(range(64))
    assert example("histogram.kernel")([1, 3, 1], shape={"bins": 4}).tolist() == [0, 2, 0, 1]


def test_a_shader_gives_the_buffers_that_it_may_write(random):
    image = 16 * random.integers(0, 99, (9, 40))
    buffers = example("blur.comp")(image=image, result=np.zeros((9, 40)), shape=(9, 40))
    assert buffers.keys() == {"result"}
    np.testing.assert_array_equal(buffers["result"], example("blur.kernel")(image))


def test_emit():
    assert "result = a * x + y;" in example("saxpy.kernel").emit("cuda")


def test_verify_and_bench(random):
    rivals = example("blur.kernel"), EXAMPLES / "blur.comp"
    options = {"image": random.random((9, 40)), "backend": "gl-compute"}
    assert runnel.verify(*rivals, **options)["passed"] == 2
    assert runnel.verify(*rivals, expect={"result": np.zeros((9, 40))}, **options)["failed"] == 2
    results = runnel.bench(*rivals, budget=0.01, **options)["results"]
    assert [(each["variant"], each["verified"]) for each in results] == [
        ("blur.kernel", True),
        ("blur.comp", True),
    ]


def test_pictures(random):
    levels = random.integers(0, 256, (4, 6, 3), np.uint8)
    runnel.write_image("x.png", levels)
    np.testing.assert_allclose(runnel.read_image("x.png"), levels / 255, rtol=0, atol=1e-7)
    assert runnel.read_image("x.png", channels=4)[..., 3].min() == 1


def test_the_table_of_the_comparison_page_can_be_made():
    script = ROOT / "tests" / "peers" / "user_kernels.py"
    flags = ["--side", "64", "--budget", "0.001", "--backend", "gl-compute", "saxpy", "histogram"]
    table = subprocess.check_output([sys.executable, script, *flags], text=True).splitlines()
    cells = [[cell.strip() for cell in line.split("|")] for line in table[1:]]
    assert [row[1] for row in cells] == ["saxpy", "histogram"]
    assert all(float(time) > 0 for row in cells for time in row[4:6])
