"""Help, bad usage and bad input: the message, the flag that settles it, and the exit code."""

import os
import re
import resource
from pathlib import Path

import pytest
from program import BACKENDS, CASES, attempt, refusal, run, run_json, write

COMMANDS = [
    "gui",
    "apsp",
    "minplus",
    "match",
    "mat4",
    "kernel",
    "generate",
    "devices",
    "verify",
    "bench",
]


def test_no_arguments_and_no_display_prints_the_help():
    text = run(env={})
    assert text == run("--help") == run("-h")
    assert all(f"runnel {command}" in text for command in COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_usage_and_examples_and_fits_a_terminal(command):
    text = run(command, "--help")
    assert f"Usage: runnel {command}" in text
    assert f"Examples:\n  runnel {command}" in text
    assert max(map(len, text.splitlines())) <= 100


def test_version():
    assert re.fullmatch(r"runnel \d+\.\d+\.\d+\n", run("--version"))


def test_common_flags_may_precede_the_command():
    assert run_json("--backend", "cpu", "--threads=1", "apsp")["backend"] == "cpu"


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["solve"], "not 'solve'"),
        (["apsp", "--fast"], "no flag --fast"),
        (["apsp", "a.csv", "b.csv"], "no use for 'b.csv'"),
        (["apsp", ""], "GRAPH is empty"),
        (["apsp", "-o"], "--output needs OUT"),
        (["apsp", "-o", "--json"], "--output needs OUT before --json"),
        (["apsp", "--path", "Village"], "--path needs A B"),
        (["apsp", "--path", "a", "b", "--path", "c", "d"], "only once"),
        (["apsp", "--backend", "metal"], "gl-fragment or cpu, not 'metal'"),
        (["apsp", "--threads", "two"], "--threads must be a whole number"),
        (["apsp", "--device", "-1"], "--device must be a whole number"),
        (["apsp", "--device", "0x1"], "--device must be a whole number"),
        (["apsp", "--device", "1.0"], "--device must be a whole number"),
        (["apsp", "--max-distance", "nan"], "--max-distance must be a number"),
        (["bench", "--seed", str(2**63)], "--seed must be a whole number"),
        (["gui", "--scale", "nan"], "--scale must be from 0.5 to 4"),
        *[
            (["gui", "--size", size], "--size must be WxH, from 640x400 to 8192x8192")
            for size in ("800", "800x", "800x600x", "10x10", "99999x600")
        ],
        (["apsp", "--variant", "fastest"], "fastest"),
        (["apsp", "--directed", "--undirected"], "exclude each other"),
        (["apsp", "--output-format", "csv"], "needs -o"),
        (["apsp", "--method", "guess"], "not 'guess'"),
        (["apsp", "absent.csv"], "absent.csv"),
        (["minplus", "a.npy"], "minplus needs B"),
        (["minplus", "a.npy", "b.npy"], "minplus needs --output"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_usage(arguments, phrase):
    assert phrase in refusal(2, *arguments)


def test_a_leading_zero_does_not_make_a_number_octal():
    run("generate", "random", "--size", "010", "--seed", "09", "-o", "g.gr")
    assert run_json("apsp", "g.gr")["vertices"] == 10


def test_bad_input_names_file_and_line():
    graph = write("roads.csv", "from,to,cost\na,b,1\nb,c,nan\n")
    assert "roads.csv:3" in refusal(2, "apsp", graph)


def test_ambiguity_is_answered_with_flags():
    message = refusal(2, "apsp", CASES / "adjacency_with_zeros.csv", "--format", "matrix")
    assert message.splitlines()[1].startswith("Try --zero ")
    assert "--zero edge" in message
    assert "--zero none" in message


def test_negative_cycle_is_named():
    graph = write("g.csv", "from,to,cost\nstart,north,1\nnorth,south,-2\nsouth,north,1\n")
    message = refusal(4, "apsp", graph)
    assert "north" in message
    assert "south" in message
    assert "start" not in message


@pytest.mark.parametrize(
    ("code", "flags", "phrase"),
    [
        (2, ["--path", "a", "nowhere"], "no vertex 'nowhere'"),
        (3, ["-o", "absent/out.npy"], "absent/out.npy"),
        (2, ["-o", "out.xlsx"], "out.xlsx"),
    ],
)
def test_mistakes_are_found_before_the_solve(code, flags, phrase):
    # The solve would end with 4.
    assert phrase in refusal(code, "apsp", CASES / "negative_cycle.csv", *flags)


def test_device_that_does_not_exist(backend):
    assert "99" in refusal(3, "apsp", "--backend", backend, "--device", 99)


def test_devices_tells_which_back_ends_will_run(backends):
    assert tuple(backends) == BACKENDS
    assert backends["cpu"]["available"]
    text = run("devices")
    for name, entry in backends.items():
        if entry["available"]:
            assert entry["devices"][0]["name"] in text
        else:
            assert f"{name}: unavailable: {entry['reason']}" in text
            assert entry["reason"] in refusal(3, "apsp", "--backend", name)


def test_devices_can_list_one_back_end():
    listed = run_json("devices", "--backend", "cpu")["backends"]
    assert [entry["name"] for entry in listed] == ["cpu"]


def test_auto_never_takes_a_software_renderer(backends):
    chosen = backends[run_json("apsp")["backend"]]
    assert not chosen["devices"][0]["software"]


def test_job_that_cannot_fit_gives_both_figures():
    message = refusal(3, "apsp", CASES / "too_many_vertices.gr", "--method", "dense")
    assert len(re.findall(r"\d \w?B\b", message)) >= 2


def test_failed_allocation():
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    arguments = ["generate", "random", "--size", 5_000_000, "--threads", 1, "-o", "graph.bin"]
    assert "memory" in refusal(3, *arguments, preexec_fn=limit_memory)


@pytest.mark.parametrize("arguments", [["apsp"], ["apsp", "--json"], ["--help"]], ids=" ".join)
def test_full_stdout(arguments):
    with Path("/dev/full").open("wb") as full:
        assert "standard output" in refusal(3, *arguments, stdout=full)


def test_closed_pipe_on_stdout():
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    with os.fdopen(writing_end, "wb") as pipe:
        assert attempt("apsp", "-o", "-", "--output-format", "csv", stdout=pipe).code == 3
