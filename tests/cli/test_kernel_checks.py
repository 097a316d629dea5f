"""`verify`, `bench` and `kernel --compare` on a user's own files."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from program import ROOT, attempt, refusal, run, run_json, write

KERNELS = ROOT / "assets" / "kernels"
SAXPY = (KERNELS / "saxpy.kernel", "a=2", "x=x.npy", "y=1")
ON_GL = ("--backend", "gl-compute")
NO_COMPILER = os.environ | {"CXX": "/no/such/compiler"}

SHADER = """#version 430
layout(local_size_x = 64) in;
layout(std430) readonly buffer X { float x[]; };
layout(std430) buffer Result { float result[]; };
uniform float a, y;
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < x.length()) result[i] = i == 70 ? %s : a * x[i] + y;
}
"""


@pytest.fixture(autouse=True)
def right(_in_an_empty_folder):
    """What saxpy gives. One element is so large that it would hide any other's error."""
    x = np.arange(100, dtype=np.float32)
    x[0] = 1e30
    np.save("x.npy", x)
    np.save("right.npy", 2 * x + 1)
    return 2 * x + 1


def verdicts(report):
    return {(each["variant"], each["backend"]): each["status"] for each in report["results"]}


def test_each_back_end_is_held_to_the_cpu(backends):
    report = run_json("verify", *SAXPY)
    assert verdicts(report) == {
        ("saxpy.kernel", name): "pass" if entry["available"] else "skip"
        for name, entry in backends.items()
    }


@pytest.mark.parametrize(("planted", "shown"), [("141.1", "141.1"), ("sqrt(-a)", "nan")])
def test_a_planted_element_fails_with_its_place_and_both_values(planted, shown):
    write("wrong.comp", SHADER % planted)
    outcome = attempt("verify", *SAXPY, "wrong.comp", *ON_GL, "--junit", "out.xml")
    assert outcome.code == 1
    fault = f"result is wrong in 1 of 100 numbers; the first, at 70, is {shown}, not 141"
    assert fault in outcome.stdout.decode().replace("-nan", "nan")
    (failure,) = ElementTree.parse("out.xml").iterfind(".//testcase[failure]")
    assert "wrong.comp" in failure.get("name")


def test_the_tolerance_is_each_elements_own():
    write("near.comp", SHADER % "141.01")
    arguments = ("verify", *SAXPY, "near.comp", *ON_GL, "--expect", "result=right.npy")
    assert attempt(*arguments).code == 0
    assert attempt(*arguments, "--rtol", "1e-5").code == 1
    assert attempt(*arguments, "--rtol", "0", "--atol", "0.02").code == 0


@pytest.mark.parametrize("wrong", [7.01, np.nan, np.inf])
def test_what_is_expected_holds_for_the_cpu_too(right, wrong):
    right[3] = wrong
    np.save("wrong.npy", right)
    outcome = attempt("verify", *SAXPY, "--expect", "wrong.npy", "--json")
    assert outcome.code == 1
    assert json.loads(outcome.stdout)["passed"] == 0


def test_integers_must_be_equal():
    write("k.kernel", "kernel void f(in int x, out int y) { y = x; }")
    arguments = ("verify", "k.kernel", "x=1,2000000000", *ON_GL, "--expect")
    assert attempt(*arguments, "y=1,2000000000").code == 0
    assert attempt(*arguments, "y=1,2000000001").code == 1


def test_a_missing_back_end_that_is_required_fails():
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    write("out.xml", "<testsuites/>")
    arguments = ("verify", *SAXPY, "--require", "cuda", "--junit", "out.xml")
    assert "cuda" in refusal(3, *arguments, env=hidden)
    assert ElementTree.parse("out.xml").find(".//error") is not None


def test_a_required_back_end_that_declines_fails():
    arguments = (KERNELS / "histogram.kernel", "1,2", "--shape", "bins=3", "--expect", "0,1,1")
    assert attempt("verify", *arguments).code == 0
    assert attempt("verify", *arguments, "--require", "gl-fragment").code == 1


def test_a_run_with_nothing_to_compare_is_no_pass():
    outcome = attempt("verify", *SAXPY, *ON_GL, env=NO_COMPILER)
    assert outcome.code == 3
    assert "nothing was checked" in outcome.stderr


def test_no_output_goes_unchecked_in_silence():
    for name, body in {"y": "", "z": "z = 1;", "bad": "z = 2;"}.items():
        z = ", out int z" if body else ""
        write(f"{name}.kernel", f"kernel void k(in int x, out int y{z}) {{ y = x; {body} }}")
    assert "y.kernel has no output 'z'" in refusal(2, "verify", "z.kernel", "y.kernel", "1", *ON_GL)
    assert "nothing else has z" in run("verify", "y.kernel", "z.kernel", "1", *ON_GL)
    assert attempt("verify", "y.kernel", "z.kernel", "bad.kernel", "1", *ON_GL).code == 1


def test_no_file_goes_unchecked_in_silence():
    arguments = ("verify", *SAXPY, write("wrong.comp", SHADER % "0.0"))
    assert verdicts(run_json(*arguments, "--backend", "gl-fragment")) == {
        ("saxpy.kernel", "gl-fragment"): "pass",
        ("wrong.comp", "gl-compute"): "skip",
    }
    assert "required" in refusal(2, *arguments, "--backend", "cpu", "--require", "gl-compute")
    assert "100000" in refusal(2, *arguments, *ON_GL, "--groups", "1,100000")


def test_without_a_compiler_the_cpu_says_so():
    assert "C++ compiler" in refusal(3, "kernel", *SAXPY, "--backend", "cpu", env=NO_COMPILER)


def test_compare_exits_with_1_for_a_disagreement():
    outcome = attempt("kernel", *SAXPY, "--compare", "--expect", "result=x.npy")
    assert outcome.code == 1
    assert "gl-compute DISAGREES: result is wrong in 100 of 100" in outcome.stdout.decode()


def test_junit_serves_the_built_in_jobs_too():
    report = run_json("verify", "mat4", "--backend", "cpu", "--junit", "out.xml")
    cases = ElementTree.parse("out.xml").findall(".//testcase")
    assert len(cases) == len(report["results"]) > 0


def test_bench_times_rivals_at_each_size_and_compares_runs():
    write("same.comp", SHADER % "a * x[i] + y")
    arguments = ("bench", *SAXPY, "same.comp", *ON_GL, "--size", "50,300", "--budget-ms", 10)
    run(*arguments, "-o", "old.json")
    results = json.loads(Path("old.json").read_text())["results"]
    assert [(each["case"], each["variant"]) for each in results] == [
        (f"saxpy-{size}", file) for size in (50, 300) for file in ("saxpy.kernel", "same.comp")
    ]
    for each in results:
        assert each["verified"]
        assert each["checked_rows"] == each["size"]
        assert 0 < each["compute_ms"]["min"] <= each["compute_ms"]["median"]
    assert "same.comp" in run("bench", "--from", "old.json", "--compare", "old.json")


def test_bench_gives_a_wrong_rival_no_time():
    write("wrong.comp", SHADER % "0.0")
    outcome = attempt("bench", *SAXPY, "wrong.comp", *ON_GL, "--budget-ms", 10, "--json")
    assert outcome.code == 1
    kernel, shader = json.loads(outcome.stdout)["results"]
    assert (kernel["verified"], shader["verified"]) == (True, False)
    assert shader["compute_ms"] is None


@pytest.mark.parametrize("command", ["kernel", "verify", "bench"])
def test_with_json_an_error_is_json(command):
    write("bad.kernel", "kernel void f(out float y) {\n  y = missing;\n}")
    outcome = attempt(command, "bad.kernel", "--json")
    error = json.loads(outcome.stdout)
    assert outcome.code == error["exit_code"] == 2
    assert error["error"].startswith("bad.kernel:2: ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--expect other=right.npy", "no output 'other'"),
        ("--expect result=1,2", "the shape (100), but what is expected of it has (2)"),
        ("--thorough", "for the built-in jobs"),
    ],
)
def test_a_check_that_cannot_be_made_is_refused(arguments, message):
    assert message in refusal(2, "verify", *SAXPY, *ON_GL, *arguments.split())
