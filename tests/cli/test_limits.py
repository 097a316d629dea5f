"""A process that may use less than the machine has."""

import os
import resource

import pytest
from program import attempt, refusal, run, run_json


def capped(megabytes, limit=resource.RLIMIT_AS):
    """The options of a run under `ulimit -v`, or another limit."""
    return {"preexec_fn": lambda: resource.setrlimit(limit, (megabytes << 20, megabytes << 20))}


def threads(**options):
    *_, cpu = run_json("devices", **options)["backends"]
    return cpu["devices"][0]["limits"]["threads"]


def answer(report):
    return [report[key] for key in ("reachable_pairs", "sum", "max")]


def test_the_default_threads_follow_the_environment_the_affinity_and_the_cap(monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", os.devnull)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    one_core = {min(os.sched_getaffinity(0))}
    assert threads(preexec_fn=lambda: os.sched_setaffinity(0, one_core)) == 1
    monkeypatch.setenv("OMP_NUM_THREADS", "37,2")
    assert threads() == 37
    assert threads(**capped(400)) == 2


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_a_summary_needs_no_matrix_under_the_cap(limit):
    run("generate", "road", "--size", 6500, "-o", "roads.gr")
    job = "apsp", "roads.gr", "--threads", 64
    report = run_json(*job, **capped(80, limit))
    assert report["method"] == "sparse"
    assert answer(report) == answer(run_json("apsp", "roads.gr", "--method", "dijkstra"))
    assert "--method dijkstra" in refusal(3, *job, "--method", "dense", **capped(80, limit))


def test_many_threads_fit_under_a_cap():
    run("generate", "road", "--size", 1500, "-o", "roads.gr")
    job = "apsp", "roads.gr", "--method", "dense", "--backend", "cpu"
    assert answer(run_json(*job, "--threads", 500, **capped(600))) == answer(run_json(*job))


def test_under_any_cap_a_back_end_answers_or_says_why_not(backend, monkeypatch):
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")
    run("generate", "road", "--size", 60, "-o", "roads.gr")
    expected = run_json("apsp", "roads.gr")["sum"]
    # Where the driver first has room to start depends on the number of cores.
    least, most = 100, 25_600
    while most > 1.05 * least:
        cap = int((least * most) ** 0.5)
        outcome = attempt("apsp", "roads.gr", "--backend", backend, "--json", **capped(cap))
        if outcome.code == 0:
            assert f'"sum": {expected}' in outcome.stdout.decode()
            most = cap
        else:
            assert outcome.code == 3, f"{cap} MB: {outcome.stderr}"
            assert "ulimit" in outcome.stderr or "memory" in outcome.stderr
            least = cap
    assert most < 25_600 or backend == "cuda"
