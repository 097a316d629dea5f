"""`runnel generate`: its files are repeatable, and are what the flags ask for."""

from pathlib import Path

import numpy as np
import pytest
from program import refusal, run, run_json

GRAPH_KINDS = ["random", "complete", "grid", "road", "scale-free"]
ARRAY_KINDS = ["matrix", "descriptors", "mat4"]


@pytest.mark.parametrize("kind", GRAPH_KINDS + ARRAY_KINDS)
def test_seed_alone_decides_the_file(kind):
    def generate(*flags):
        run("generate", kind, "--size", 50, "-o", "out.npy", *flags)
        return Path("out.npy").read_bytes()

    first = generate("--seed", 5)
    assert generate("--seed", 5, "--threads", 1) == first
    assert generate("--seed", 6) != first


@pytest.mark.parametrize("kind", GRAPH_KINDS)
def test_every_format_holds_the_same_graph(kind):
    sums = set()
    for name in ("g.bin", "g.csv", "g.gr", "g.mtx", "g.npy"):
        made = run_json("generate", kind, "--size", 50, "-o", name)
        read = run_json("apsp", name)
        assert (read["vertices"], read["edges"]) == (50, made["edges"])
        sums.add(read["sum"])
    assert len(sums) == 1


def test_graph_flags():
    flags = ["--size", 40, "--degree", 3, "--min-weight", 7, "--max-weight", 7]
    assert run_json("generate", "random", *flags, "-o", "g.gr")["edges"] == 120
    assert run_json("apsp", "g.gr")["min"] == 7
    run("generate", "grid", "--size", 40, "--undirected", "--fractional", "-o", "g.mtx")
    summary = run_json("apsp", "g.mtx")
    assert (summary["directed"], summary["type"]) == (False, "f32")


def test_graph_can_be_piped_into_apsp():
    text = run("generate", "grid", "--size", 9, "--format", "dimacs", "-o", "-")
    assert run_json("apsp", "-", input=text.encode())["reachable_pairs"] == 72


@pytest.mark.parametrize(
    ("arguments", "shape", "dtype"),
    [
        (["matrix"], (7, 7), np.float32),
        (["matrix", "--columns", 3], (7, 3), np.float32),
        (["descriptors"], (7, 128), np.float32),
        (["descriptors", "--columns", 32, "--bytes"], (7, 32), np.uint8),
        (["mat4"], (7, 4, 4), np.float32),
    ],
)
def test_arrays(arguments, shape, dtype):
    made = run_json("generate", *arguments, "--size", 7, "-o", "out.npy")
    array = np.load("out.npy")
    assert (array.shape, array.dtype) == (shape, dtype)
    assert tuple(made["shape"]) == shape


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["tree"], "not 'tree'"),
        (["grid", "--degree", 3], "--degree does not apply to 'generate grid'"),
        (["random", "--max-weight", "inf"], "--max-weight must be a number"),
        (["random", "--min-weight", 9, "--max-weight", 2], "9"),
    ],
)
def test_bad_usage(arguments, phrase):
    assert phrase in refusal(2, "generate", *arguments, "-o", "out.gr")
