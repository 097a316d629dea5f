"""The timing view in the real window: recordings, a benchmark of its own, and files."""

import json
import time
from pathlib import Path

from frame import screenshot
from window import QUESTION, store_settings

LADDER = Path(__file__).parents[2] / "assets/benchmarks/h100-apsp-ladder.json"


def recorded_ladder():
    return json.loads(LADDER.read_text())


def result_of(run, backend, variant):
    """At the largest size, which is the one that the view opens on."""
    own = [r for r in run["results"] if (r["backend"], r["variant"]) == (backend, variant)]
    return max(own, key=lambda result: result["size"])


def test_opens_on_the_recorded_ladder_and_every_chart_fits(start_app):
    run = recorded_ladder()
    cuda, shader = (result_of(run, name, "tuned") for name in ("cuda", "gl-compute"))
    window = start_app("--view", "timing")
    frame = window.frame()
    assert frame.find_all("Recorded")
    assert not frame.find_all("This machine")
    assert cuda["device"] in frame
    assert run["started"][:10] in frame
    assert "ran on the same GPU as CUDA" in frame
    ratio = shader["compute_ms"]["median"] / cuda["compute_ms"]["median"]
    assert f"{ratio:.2f}\N{MULTIPLICATION SIGN}" in frame
    assert frame.layout_faults() == []

    window.hover(f"{cuda['compute_ms']['median']:#.3g} ms")
    assert f"the median of {cuda['repeats']} runs" in window.wait_for("tuned on CUDA")

    for chart, words in [
        ("Phases", "Download"),
        ("Ceiling", "a data-centre GPU draws with a small part of its chip"),
        ("Spread", "Interquartile range"),
        ("Table", "Fastest"),
    ]:
        window.click(chart)
        assert window.wait_for(words).layout_faults() == []
    by_time = sorted(run["results"], key=lambda result: result["compute_ms"]["median"])
    variants = [result["variant"] for result in by_time]
    shown = [text.text for text in window.click("Median").texts if text.text in variants]
    assert len(shown) > 10
    assert shown == variants[: len(shown)]

    window.click("Times")
    frame = window.click("tiled-64")
    shader = window.find("shaders/paths/compute/relax_staged.glsl")
    assert shader.box.right < window.find("cuda/paths/staged.cu").box.left
    assert "// twin of shaders/paths/compute/relax_staged.glsl" in frame
    assert frame.layout_faults() == []

    window.choose("Jobs", "apsp-f64")
    assert "2 jobs" in window.press("Escape")

    Path("cut.json").write_text(LADDER.read_text()[:500])
    window.open_file("cut.json")
    frame = window.wait_for("Could not open cut.json")
    assert "not valid JSON" in frame
    assert cuda["device"] in frame


def test_runs_a_sweep_saves_it_and_loads_it_as_a_recording(start_app):
    window = start_app("--view", "timing", "--backend", "cpu", "--threads", "1")
    assert "'4x' is not a size" in window.fill(window.beside("Sizes"), "4x")
    window.fill(window.beside("Sizes"), "40, 70")
    window.click("0.2 s")
    window.click("Run benchmark")
    window.wait_for("4 results verified")
    frame = window.wait_until_idle()
    assert frame.find_all("This machine")
    assert "Recorded" not in frame
    assert "H100" not in frame
    assert "Upload" not in window.click("Phases")
    assert window.click("Sweep").find_all("70")

    window.press("ctrl+s")
    window.give_file("mine.json")
    window.wait_for("Saved mine.json")
    saved = json.loads(Path("mine.json").read_text())
    assert [(r["size"], r["verified"]) for r in saved["results"]] == [
        (size, True) for size in (40, 40, 70, 70)
    ]

    window.open_file("mine.json")
    assert "4 results verified" in window.wait_for("Recorded on")
    window.click("Times")
    window.choose("Overlay", "This machine, run 1")
    window.wait_for("0 faster, 0 slower, 4 too close to call")


def test_cancelling_keeps_the_finished_results(start_app):
    window = start_app("--view", "timing", "--backend", "cpu", "--threads", "1")
    window.fill(window.beside("Sizes"), "20, 9000")
    window.click("0.2 s")
    window.press("F5")
    assert "H100" in window.wait_for(QUESTION)
    window.click("5 s")
    assert QUESTION not in window.wait_until_idle()
    window.click("0.2 s")
    window.press("F5")
    window.wait_for(QUESTION)
    assert "H100" in window.click("Not now")
    window.press("F5")
    window.wait_for(QUESTION)
    window.click("Start")
    window.wait_for("2 results verified")
    resting = window.wait_until(lambda frame: frame.settled and frame.number, "a pause")
    time.sleep(1)  # A progress bar that went by the clock would draw five frames.
    assert window.frame().number <= resting + 2
    window.click("Cancel")
    frame = window.wait_until_idle()
    assert "stopped early" in frame
    assert "2 results verified" in frame
    assert "apsp-i32-20" in frame
    assert len(frame.find_all("CPU")) == 4  # The box, the legend and two bars.
    window.ask_to_close()
    window.wait_for("1 benchmark run has not been saved")


def test_a_kernel_of_the_editor_is_timed_and_swept_like_any_job(start_app):
    Path("ramp.kernel").write_text(
        "// runnel kernel ramp.kernel --shape 20,30\n"
        "kernel void ramp(out int height) { height = index(0) + index(1); }"
    )
    store_settings('{"version": 1, "timing.budget_seconds": 0.2}')
    window = start_app("ramp.kernel", "--backend", "gl-compute")
    window.click("Benchmark")
    window.wait_for("1 result verified")
    frame = window.wait_until_idle()
    assert frame.view == "timing"
    assert "ramp-30" in frame
    assert frame.layout_faults() == []
    assert "__device__" in window.click("Sources")

    window.fill(window.beside("Sizes"), "16, 48")
    window.click("Sweep")
    window.press("F5")
    assert window.wait_for("2 results verified").find_all("48")


def test_a_wrong_result_has_no_time_and_a_skip_has_its_reason():
    run = recorded_ladder()
    wrong = result_of(run, "cuda", "tuned")
    wrong.update(verified=False, fault="row 7 differs")
    skipped = result_of(run, "cpu", "tuned")
    run["results"].remove(skipped)
    run["skipped"] = [skipped | {"reason": "out of memory"}]
    Path("run.json").write_text(json.dumps(run))
    frame = screenshot("run.json", "--view", "timing")
    assert "Wrong result row 7 differs" in frame
    assert "skipped: out of memory" in frame
    assert "1 wrong, 1 skipped" in frame
    assert f"{wrong['compute_ms']['median']:#.3g} ms" not in frame
    assert frame.layout_faults() == []
