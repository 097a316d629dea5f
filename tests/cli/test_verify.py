"""`runnel verify`, and `runnel apsp --verify`."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from program import CASES, attempt, files_here, refusal, run, run_json


@pytest.fixture
def faulty_driver(backends, tmp_path_factory):
    """An environment in which Mesa's gl-fragment shaders take a maximum for each minimum."""
    if not backends["gl-fragment"]["available"]:
        pytest.skip("gl-fragment is unavailable")
    shaders = tmp_path_factory.mktemp("shaders")
    uncached = os.environ | {"MESA_SHADER_CACHE_DISABLE": "true"}
    run("apsp", "--backend", "gl-fragment", env=uncached | {"MESA_SHADER_DUMP_PATH": str(shaders)})
    sources = list(shaders.glob("FS_*.glsl"))
    if not sources:
        pytest.skip("this driver does not let its shaders be replaced")
    for source in sources:
        source.write_text(source.read_text().replace("min(", "max("))
    return uncached | {"MESA_SHADER_READ_PATH": str(shaders)}


def test_a_run_says_how_many_rows_were_verified(backend):
    assert run_json("apsp", "--verify", "--backend", backend)["verified_rows"] == 16
    assert "Verified   16 of 16 rows" in run("apsp", "--verify", "--backend", backend)


def test_a_run_claims_no_check_that_was_not_asked_for():
    assert "verified_rows" not in run_json("apsp")
    assert "Verified" not in run("apsp")


@pytest.mark.parametrize("precision", ["auto", "f64"])
@pytest.mark.parametrize(
    "arguments",
    [
        "zero_sum_cycle.csv",
        "negative_edge_isolated_vertex.gr",
        "parallel_edges.csv --duplicates sum",
        "parallel_edges.csv --undirected --duplicates last",
        "sums_past_int32.csv",
        "tiny_weights.csv",
        "zero_weights.csv --undirected",
    ],
)
def test_awkward_graphs_are_verified_whole(arguments, precision):
    name, *flags = arguments.split()
    summary = run_json("apsp", CASES / name, *flags, "--precision", precision, "--verify")
    assert summary["verified_rows"] == summary["vertices"] > 0


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_matrix_in_which_every_cycle_sums_to_zero_is_verified(dtype, precision):
    heights = np.random.default_rng(5).uniform(0, 100, 90)
    np.save("slopes.npy", np.subtract.outer(heights, heights).astype(dtype))
    summary = run_json("apsp", "slopes.npy", "--precision", precision, "--verify")
    assert summary["verified_rows"] == 90


def test_a_wrong_result_is_named_and_never_written(faulty_driver):
    arguments = ["apsp", "--backend", "gl-fragment", "--verify", "--json", "-o", "out.npy"]
    message = refusal(1, *arguments, env=faulty_driver)
    assert re.search(r"gl-fragment.*element \(\d+, \d+\), from .+ to .+, is \S+, not \S+", message)
    assert files_here() == set()
    run(*arguments)
    assert Path("out.npy").exists()


def test_a_failure_comes_with_the_command_that_repeats_it(faulty_driver):
    flags = ["--backend", "gl-fragment", "--variant", "tuned", "--case", "apsp-chain-17"]
    first = attempt("verify", *flags, "--thorough", "--seed", 9, "--quiet", env=faulty_driver)
    assert first.code == 1
    _, *command = first.stderr.splitlines()[1].split()
    again = attempt(*command, "--quiet", env=faulty_driver)
    assert (again.code, again.stderr) == (1, first.stderr)


def test_a_thorough_run_checks_more():
    arguments = ["verify", "mat4", "--backend", "cpu", "--variant", "tuned"]
    plain, thorough = run_json(*arguments), run_json(*arguments, "--thorough")
    assert (plain["thorough"], thorough["thorough"]) == (False, True)
    assert thorough["results"][0]["checks"] > 3 * plain["results"][0]["checks"]


@pytest.mark.parametrize("command", ["verify", "bench"])
def test_a_run_that_checked_nothing_fails(command):
    outcome = attempt(command, "--backend", "cuda", env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert outcome.code == 3, outcome.stderr
