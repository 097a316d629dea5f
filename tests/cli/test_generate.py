"""`runnel generate`: its files are repeatable, and are what the flags ask for."""

import resource
from pathlib import Path

import numpy as np
import pytest
from program import files_here, refusal, run, run_json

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


@pytest.mark.parametrize(
    ("code", "arguments", "words"),
    [
        (3, "complete --size 9000000 -o g.npy", "are free"),
        (3, "complete --size 9000000 -o g.csv", "are free"),
        (3, "complete --size 9000000 -o g.gr", "are free"),
        (3, "complete --size 9000000 --undirected -o g.mtx", "are free"),
        (3, "complete --size 90000000 --max-weight 9 -o g.u8", "are free"),
        (2, "complete --size 50000 -o g.bin", "int32"),
        (2, "complete --size 40000 --fractional -o g.bin", "int32"),
        (2, "complete --size 50000 -o g.u8", "0 to 255"),
        (3, "road --size 50000000 -o g.npy", "are free"),
        (2, "road --size 50000000 -o g.txt", "format is unknown"),
        (3, "random --size 2000000000 --degree 9999 --format mtx -o /dev/null", "memory"),
        (3, "matrix --size 9000000 -o m.csv", "are free"),
        (3, "matrix --size 2000000000 -o m.npy", "are free"),
        (3, "descriptors --size 9999 --columns 2000000000 --threads 64 -o /dev/null", "memory"),
    ],
)
def test_what_cannot_fit_is_refused_at_once(code, arguments, words):
    def limit_time():
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))

    assert words in refusal(code, "generate", *arguments.split(), preexec_fn=limit_time)
    assert files_here() == set()


@pytest.mark.parametrize("kind", GRAPH_KINDS)
@pytest.mark.parametrize("flags", ["-o g.bin", "-o g.csv --undirected", "-o g.gr", "-o g.mtx"])
def test_what_just_fits_is_not_refused(kind, flags):
    arguments = ["generate", kind, "--size", 300, *flags.split()]
    run(*arguments)
    size = Path(flags.split()[1]).stat().st_size
    run(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))


def test_graph_flags():
    flags = ["--size", 40, "--degree", 3, "--min-weight", 7, "--max-weight", 7]
    assert run_json("generate", "random", *flags, "-o", "g.gr")["edges"] == 120
    assert run_json("apsp", "g.gr")["min"] == 7
    run("generate", "grid", "--size", 40, "--undirected", "--fractional", "-o", "g.mtx")
    summary = run_json("apsp", "g.mtx")
    assert (summary["directed"], summary["type"]) == (False, "f64")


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
