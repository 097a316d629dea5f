"""A failure ends the job with one message, and loses nothing."""

import contextlib
import os
import random
import signal
import time
from pathlib import Path

import pytest
from launcher import Job, job_refusal, rank, run_ranks
from program import CASES, ROOT, files_here, run, write

CPU = ("--backend", "cpu")
OLDER = {
    f"out.{ending}": (ROOT / "tests" / "released" / "0.1" / f"matrix.{ending}").read_bytes()
    for ending in ("npy", "labels.txt")
}


@pytest.fixture
def _beside_an_older_output():
    """It must survive the test, and nothing hidden may be left."""
    restore_older()
    yield
    assert outputs() == OLDER
    assert hidden_files() == []


def restore_older():
    for name, content in OLDER.items():
        Path(name).unlink(missing_ok=True)
        Path(name).write_bytes(content)


def outputs():
    return {name: Path(name).read_bytes() for name in OLDER if Path(name).exists()}


def hidden_files():
    return [name for name in files_here() if name.startswith(".")]


@pytest.mark.usefixtures("_beside_an_older_output")
@pytest.mark.parametrize(
    ("code", "arguments", "words"),
    [
        (4, [CASES / "negative_cycle.csv", "-o", "out.npy"], "negative cycle: "),
        (2, [CASES / "vertex_out_of_range.gr", "-o", "out.npy"], "vertex_out_of_range.gr:"),
        (2, [CASES / "sums_past_int32.csv", "-o", "out.npy", "--output-format", "bin"], "int32"),
        (3, [CASES / "too_many_vertices.gr", "--method", "dense"], "Try more ranks"),
        (3, [CASES / "too_many_vertices.gr"], "a graph for each rank"),
        (2, ["-"], "not a pipe"),
        (2, ["-o", "-", "--output-format", "npy"], "not a pipe"),
        (2, ["-o", "out.csv"], "only .npy"),
        (2, ["out.npy", "-o", "out.npy"], "would replace the input"),
        (2, ["--sources", "list.txt"], "has no --sources"),
        (2, ["--method", "sparse", "--block", "64"], "only the dense method holds"),
        (2, ["--grid", "2x2"], "is for 4 ranks"),
        (2, ["--block", "100"], "multiple of 64"),
    ],
)
def test_refusal(code, arguments, words):
    assert words in job_refusal(code, [rank(*arguments)] * 2)


@pytest.mark.usefixtures("_beside_an_older_output")
@pytest.mark.parametrize(
    ("code", "arguments", "words"),
    [
        (2, ["missing.gr"], "missing.gr: No such file"),
        (2, ["other.gr"], "other.gr is not the graph that rank 0 has read"),
        (2, ["graph.gr", "--block", 128], "must be the same as rank 0's"),
        (3, ["graph.gr", *CPU, "--device", 7], "there is no device 7"),
    ],
)
def test_a_lone_failing_rank_is_named(code, arguments, words):
    write("graph.gr", "p sp 3 2\na 1 2 5\na 2 3 6\n")
    write("other.gr", "p sp 3 2\na 1 2 6\na 2 3 5\n")
    sound = rank("graph.gr", "-o", "out.npy")
    message = job_refusal(code, [sound, rank(*arguments, "-o", "out.npy"), sound])
    assert message.startswith("runnel: rank 1 on ")
    assert words in message


@pytest.mark.usefixtures("_beside_an_older_output")
def test_one_rank_runs_out_of_memory():
    graph = write("apart.gr", "p sp 12000 0\n")
    dense = "--method", "dense", "--precision", "i32"
    sound = rank(graph, *CPU, *dense, "--threads", 1, "-o", "out.npy")
    message = job_refusal(3, [sound, ("prlimit", "--data=200000000", *sound)])
    assert message.startswith("runnel: rank 1 on ")
    assert "not enough memory" in message


def test_more_ranks_fit_where_one_does_not(backend):
    if backend == "cpu":
        pytest.skip("--memory limits a device, and cpu works in the host's memory")
    graph = write("apart.gr", "p sp 512 0\n")
    command = rank(
        graph, "--backend", backend, "--precision", "i32", "--block", 64, "--memory", "1M"
    )
    assert "Try more ranks" in job_refusal(3, [command])
    assert run_ranks([command] * 4)["unreachable_pairs"] == 512 * 511
    deep = rank(graph, "--backend", backend, "--block", 256, "--memory", "1M")
    assert "Try --block 64" in job_refusal(3, [deep] * 4)


def test_the_users_labels_are_refused_before_the_solve():
    write("out.labels.txt", "mine\n")
    ranks = [rank(CASES / "negative_cycle.csv", "-o", "out.npy")] * 2
    assert "out.labels.txt: writing out.npy would replace" in job_refusal(2, ranks)
    assert files_here() == {"out.labels.txt"}


def test_an_output_that_cannot_be_is_refused_before_the_solve():
    # The solve itself would be refused too, for its size.
    graph = write("vast.gr", "p sp 3000000 1\na 1 2 0.5\n")
    assert "have fractions" in job_refusal(2, [rank(graph, "-o", "out.bin")])
    assert "same as rank 0's" in job_refusal(2, [rank("-o", "a.npy"), rank("-o", "b.npy")])


@pytest.mark.usefixtures("_beside_an_older_output")
@pytest.mark.parametrize("limited", [0, 2])
def test_a_write_fails_on_one_rank(limited):
    # The limit is above the size of Open MPI's own files, and below the output's 9 MB.
    ranks = [rank(write("apart.gr", "p sp 1500 0\n"), *CPU, "-o", "out.npy")] * 3
    ranks[limited] = ("prlimit", "--fsize=6000000", *ranks[limited])
    message = job_refusal(3, ranks)
    assert message.startswith(f"runnel: rank {limited} on ")
    assert message.endswith("cannot write out.npy: File too large")


def send(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def start_and_wait_for(ranks, is_time):
    job = Job(ranks)
    while not is_time(job) and job.process.poll() is None:
        time.sleep(0.001)
    return job


def is_writing(_job):
    """Whether a file that has yet to appear holds rows. Its size is set before it does."""
    with contextlib.suppress(FileNotFoundError):
        return any(Path(name).stat().st_blocks > 64 for name in hidden_files())
    return False


@pytest.fixture
def slow_ranks():
    run("generate", "random", "--size", 1800, "-o", "graph.bin")
    return [rank("graph.bin", *CPU, "-o", "out.npy")] * 3


@pytest.mark.parametrize("victims", ["one rank", "all"])
def test_a_kill_at_any_moment_loses_nothing(slow_ranks, victims):
    job = start_and_wait_for(slow_ranks, lambda job: len(job.pids()) == 3)
    start = time.monotonic()
    assert job.end().code == 0
    seconds, whole = time.monotonic() - start, outputs()

    chance, kills = random.Random(victims), 0
    for moment in ["any", "any", "writing"]:
        restore_older()
        if moment == "writing":
            job = start_and_wait_for(slow_ranks, is_writing)
        else:
            job = start_and_wait_for(slow_ranks, lambda job: len(job.pids()) == 3)
            time.sleep(chance.uniform(0, seconds))
        pids = job.pids()
        if victims == "all" and job.process.poll() is None:
            send([job.process.pid, *pids], signal.SIGKILL)
        elif pids:
            send([chance.choice(pids)], signal.SIGKILL)
        code = job.end_after_signal().code
        kills += code != 0
        left = outputs()
        assert "out.npy" in left
        assert left == whole or code != 0
        assert left.items() <= whole.items() or left.items() <= OLDER.items()
        if victims == "one rank":
            assert [name for name in hidden_files() if name.endswith(".part")] == []
    assert kills > 0


def test_the_next_run_removes_a_killed_one_s_file_but_not_a_live_one_s(slow_ranks):
    job = start_and_wait_for(slow_ranks, is_writing)
    pids = job.pids()
    send(pids, signal.SIGSTOP)
    try:
        unfinished = hidden_files()
        if not unfinished:
            pytest.skip("the job finished before it could be held")
        run_ranks([rank("-o", "out.npy")])
        assert hidden_files() == unfinished
    finally:
        send([job.process.pid, *pids], signal.SIGKILL)
        job.end()
    run_ranks([rank("-o", "out.npy")])
    assert [name for name in hidden_files() if name.endswith(".part")] == []


@pytest.mark.usefixtures("_beside_an_older_output")
def test_ctrl_c_stops_the_job():
    slow = rank(write("apart.gr", "p sp 6000 0\n"), *CPU, "--variant", "per-pivot", "-o", "out.npy")
    job = start_and_wait_for([slow] * 2, lambda job: len(job.pids()) == 2)
    time.sleep(0.5)
    assert len(job.pids()) == 2
    start = time.monotonic()
    job.process.send_signal(signal.SIGINT)
    while job.pids() and time.monotonic() - start < 5:
        time.sleep(0.05)
    seconds = time.monotonic() - start
    assert job.end_after_signal().code != 0
    assert seconds < 5
