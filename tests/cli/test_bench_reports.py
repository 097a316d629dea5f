"""How `runnel bench` shows, converts and compares runs, mostly on small invented reports."""

import csv
import io
import json
import os
from pathlib import Path

import pytest
from program import ROOT, attempt, files_here, refusal, run, run_json, write

CASE = "apsp-i32-1000"
SMALL_RUN = ["--case", "apsp-i32-33", "--backend", "cpu", "--budget-ms", 0]


def result(backend, median, iqr=0, variant="tuned", **fields):
    return {
        "case": CASE,
        "job": "apsp",
        "size": 1000,
        "backend": backend,
        "variant": variant,
        "device": "Some GPU",
        "verified": True,
        "type": "i32",
        "timer": "events",
        "repeats": 9,
        "work": 1e9,
        "work_unit": "relaxations",
        "compute_ms": {"median": median, "min": median, "iqr": iqr},
        "total_ms": 70,
        "phases_ms": {"setup": 400, "upload": 11, "compute": median, "download": 13},
    } | fields


def store(name, *results, uuids=None, **fields):
    devices = [{"backend": backend, "uuid": uuid} for backend, uuid in (uuids or {}).items()]
    machine = {"cpu": "Some CPU", "threads": 8, "system": "Linux", "devices": devices}
    report = {"schema": 1, "started": "2025-03-01T09:30:00Z", "machine": machine}
    return write(name, json.dumps(report | {"results": results} | fields))


def rows(text):
    """Each line with single spaces between its cells."""
    return [" ".join(line.split()) for line in text.splitlines()]


def prose(text):
    return " ".join(text.split())


def csv_rows(*arguments):
    text = attempt("bench", *arguments, "-o", "-", "--output-format", "csv").stdout.decode()
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize(
    ("uuid", "note", "same_gpu"),
    [
        ("aa", "the same physical GPU", "true"),
        ("bb", "different GPUs", "false"),
        (None, "not known to be the same GPU", ""),
    ],
)
def test_a_ratio_says_what_hardware_it_compares(uuid, note, same_gpu):
    uuids = {"cuda": "aa", "gl-compute": uuid}
    path = store("run.json", result("cuda", 2), result("gl-compute", 3), uuids=uuids)
    text = run("bench", "--from", path)
    assert f"{CASE} tuned 3.00 2.00 1.50x" in rows(text)
    assert note in prose(text)
    assert ("same physical" in text) == (uuid == "aa")
    shader = csv_rows("--from", path)[1]
    assert (shader["ratio_to_cuda"], shader["same_gpu"]) == ("1.5", same_gpu)


def test_the_ratio_is_the_compute_shaders_and_names_unequal_lanes():
    results = [result("cuda", 2, type="u16"), result("gl-compute", 3), result("gl-fragment", 8)]
    text = run("bench", "--from", store("run.json", *results))
    assert f"{CASE} tuned 8.00 3.00 2.00 1.50x i32/u16" in rows(text)


@pytest.mark.parametrize(
    ("results", "note"),
    [
        ([result("cuda", 2)], "No shader ran"),
        ([result("gl-compute", 2)], "cuda did not run"),
        ([result("cuda", 2), result("gl-compute", 900, software=True)], "software renderer"),
    ],
)
def test_there_is_no_ratio_without_two_gpu_times(results, note):
    text = run("bench", "--from", store("run.json", *results))
    assert note in text
    assert "shader/cuda" not in text


def test_the_details_of_a_recorded_run():
    ceiling = {"backend": "cuda", "name": "add-min-i32", "unit": "relaxations", "per_second": 2e12}
    timed = result("cuda", 2, 0.25, ceiling="add-min-i32", ceiling_fraction=0.25, cold_cache=True)
    lines = rows(run("bench", "--from", store("run.json", timed, ceilings=[ceiling])))
    assert lines[:3] == [
        "Recorded run of 2025-03-01T09:30:00Z",
        "host: Some CPU; 8 threads; Linux",
        "cuda: Some GPU; timer: events",
    ]
    assert "cuda tuned i32 2.00 0.250 9 400 11.0 13.0 70.0 cold" in lines
    assert "cuda tuned 500.00 G 25.0% add-min-i32" in lines
    assert "cuda add-min-i32 2.00 T relaxations/s" in lines


def test_a_wrong_result_has_no_time_even_if_the_file_gives_one():
    wrong = result("gl-compute", 777, verified=False, fault='at (1, 2): "NaN"')
    path = store("run.json", result("cuda", 2), wrong)
    outcome = attempt("bench", "--from", path)
    text = outcome.stdout.decode()
    assert outcome.code == 1
    assert f"{CASE} tuned WRONG 2.00" in rows(text)
    assert wrong["fault"] in text
    assert "777" not in text
    row = csv_rows("--from", path)[1]
    assert (row["verified"], row["fault"], row["median_ms"]) == ("false", wrong["fault"], "")


def test_markdown_leads_with_the_answer_and_escapes_what_it_quotes():
    path = store("run.json", result("cuda", 2, variant="a|b\x1b"))
    assert "\x1b" not in run("bench", "--from", path, "-o", "run.md")
    text = Path("run.md").read_text()
    assert text.index("## Recorded") < text.index("## Shader") < text.index(f"## {CASE}")
    assert rf"| {CASE} | a\|b\\x1b | 2.00 |" in rows(text)


def test_stored_json_keeps_its_version_and_unknown_fields():
    least = {key: result("cpu", 2)[key] for key in ("case", "backend", "variant", "verified")}
    least |= {"compute_ms": {"median": 2}, "novelty": [1]}
    report = {"schema": 1, "version": "0.0.1", "results": [least]}
    path = write("run.json", json.dumps(report))
    assert run_json("bench", "--from", path) == report
    assert "an unknown date" in run("bench", "--from", path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ('{"schema": 1, "results": [', "not valid JSON"),
        ("[1]", "no schema"),
        ('{"schema": 2}', "newer Runnel"),
        ('{"schema": 1}', "results is missing"),
        ('{"schema": 1, "results": 3}', "results must be a list"),
        ('{"schema": 1, "seed": 1e999}', "too large"),
        ("[" * 999, "too deeply"),
        (json.dumps({"schema": 1, "results": [result("metal", 1)]}), '"metal"'),
        (json.dumps({"schema": 1, "results": [result("cpu", -1)]}), "[0].compute_ms.median must"),
    ],
    ids=range(10),
)
def test_a_broken_file_is_named_with_its_fault(text, cause):
    message = refusal(2, "bench", "--from", write("bad.json", text))
    assert "bad.json" in message
    assert cause in message


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (result("cuda", 100), result("cuda", 96), "faster"),
        (result("cuda", 100), result("cuda", 104), "slower"),
        (result("cuda", 100), result("cuda", 102), "too-close"),
        (result("cuda", 100, 4), result("cuda", 107, 4), "too-close"),
        (result("cuda", 100, 4), result("cuda", 109, 4), "slower"),
        (result("cuda", 100, repeats=1), result("cuda", 109), "too-close"),
        (result("cuda", 100), result("cuda", 111, repeats=2), "slower"),
    ],
)
def test_a_change_must_exceed_both_spreads_and_the_floor(old, new, verdict):
    flags = ["--from", store("new.json", new), "--compare", store("old.json", old)]
    assert [change["verdict"] for change in run_json("bench", *flags)["comparison"]] == [verdict]
    assert csv_rows(*flags)[0]["verdict"] == verdict
    assert attempt("bench", *flags, "--fail-if-slower").code == (verdict == "slower")


def test_a_comparison_names_lone_results_and_other_devices():
    old = store("old.json", result("cuda", 4, device="Old GPU"), result("cpu", 5))
    new = store("new.json", result("cuda", 2), result("gl-compute", 3))
    text = run("bench", "--from", new, "--compare", old)
    assert f"{CASE} cuda tuned 4.00 2.00 -50.0% faster" in rows(text)
    assert f"{CASE} gl-compute tuned 3.00 only in the new run" in rows(text)
    assert f"{CASE} cpu tuned 5.00 only in the old run" in rows(text)
    assert "different devices: Old GPU then, and Some GPU now" in text
    assert run_json("bench", "--from", new, "--compare", old)["comparison"][0]["devices_differ"]


@pytest.mark.parametrize(
    "old", [result("cpu", 2), result("cuda", 2, iterations=5), result("cuda", 2, verified=False)]
)
def test_comparing_nothing_does_not_pass(old):
    flags = ["--from", store("new.json", result("cuda", 2)), "--compare", store("old.json", old)]
    outcome = attempt("bench", *flags, "--fail-if-slower")
    assert outcome.code == 1
    assert "nothing was compared" in outcome.stderr


def test_flags_that_cannot_be_honoured_are_refused():
    path = store("run.json", result("cuda", 2))
    before = path.read_text()
    assert "input" in refusal(2, "bench", "--from", path, "-o", path)
    assert "input" in refusal(2, "bench", "--compare", path, "-o", path)
    assert "--output-format" in refusal(2, "bench", "-o", "-")
    assert "needs -o" in refusal(2, "bench", "--output-format", "csv")
    assert "--json" in refusal(2, "bench", "-o", "-", "--output-format", "csv", "--json")
    assert "needs --compare" in refusal(2, "bench", "--fail-if-slower")
    assert "--size" in refusal(2, "bench", "--from", path, "--size", 3)
    assert "--backend" in refusal(2, "bench", "--from", path, "--backend", "cpu")
    assert "missing" in refusal(3, "bench", "-o", "missing/run.json")
    assert (files_here(), path.read_text()) == ({"run.json"}, before)


def test_a_real_run_reads_back_as_it_was_shown():
    shown = run("bench", *SMALL_RUN, "-o", "run.json")
    assert run("bench", "--from", "run.json") == shown.replace("Run of", "Recorded run of")
    assert max(map(len, shown.splitlines())) <= 100
    changes = run_json("bench", *SMALL_RUN, "--compare", "run.json")["comparison"]
    assert changes
    assert {change["verdict"] for change in changes} <= {"faster", "slower", "too-close"}


@pytest.mark.parametrize("name", ["h100-headline", "h100-apsp-ladder", "h100-mat4-ladder"])
def test_a_recorded_run_opens_whole(name):
    path = ROOT / "assets" / "benchmarks" / f"{name}.json"
    assert run_json("bench", "--from", path) == json.loads(path.read_text())
    text = run("bench", "--from", path)
    assert "recorded" in text.lower()
    assert "same physical GPU" in text


def test_whole_jobs_are_checked_timed_from_outside_and_leave_no_files(tmp_path):
    flags = ["--suite", "jobs", "--backend", "cpu", "--size", 300, "--budget-ms", 1]
    results = run_json("bench", *flags, env=os.environ | {"TMPDIR": str(tmp_path)})["results"]
    assert [result["case"] for result in results] == [
        "road-summary-300",
        "road-stats-300",
        "road-predecessors-300",
        "random-file-300",
    ]
    for result in results:
        assert result["verified"]
        assert result["total_ms"] > result["compute_ms"]["median"] > 0
    assert list(tmp_path.iterdir()) == []
