"""A matrix larger than the device's memory, or than the host's."""

from pathlib import Path

import pytest
from program import refusal, run, run_json, write


@pytest.fixture
def gpu_backend(backend):
    if backend == "cpu":
        pytest.skip("the cpu works in the host's memory, so it streams nothing")
    return backend


@pytest.fixture
def roads():
    run("generate", "road", "--size", 400, "-o", "roads.gr")
    return "roads.gr"


def test_a_streamed_matrix_gives_the_same_file(gpu_backend, roads):
    run("apsp", roads, "--backend", "cpu", "--method", "dijkstra", "-o", "whole.npy")
    report = run_json("apsp", roads, "--backend", gpu_backend, "--memory", "200K", "-o", "cut.npy")
    assert (report["backend"], report["method"]) == (gpu_backend, "dense")
    assert report["streamed_tile"] in (64, 128)
    assert Path("cut.npy").read_bytes() == Path("whole.npy").read_bytes()
    assert "streamed" in run("apsp", roads, "--backend", gpu_backend, "--memory", "200K")
    assert run_json("apsp", roads, "--backend", gpu_backend)["streamed_tile"] is None


def test_the_sparse_method_names_the_one_that_streams(gpu_backend, roads):
    flags = "--backend", gpu_backend, "--memory", "200K", "--method", "sparse"
    assert "--method dense" in refusal(3, "apsp", roads, *flags)


@pytest.mark.parametrize("flags", [("--method", "dense"), ("--backend", "gl-compute")])
def test_past_the_hosts_memory_the_refusal_names_the_ways_on(flags):
    write("vast.gr", "p sp 3000000 1\na 1 2 5\n")
    message = refusal(3, "apsp", "vast.gr", *flags)
    for way in "--method dijkstra", "sources or targets", "runnel-mpi":
        assert way in message
