"""The Kernels view, in the real window."""

import json
import re
from pathlib import Path

import numpy as np
from frame import screenshot
from program import ROOT, run
from window import QUESTION, settings_file, store_settings

RAMP = """\
// runnel kernel ramp.kernel gain=3 --shape 20,30
kernel void ramp(uniform int gain, out int height) {
  height = gain * (100 * index(0) + index(1));
}"""

COUNTER = """\
// runnel kernel counter.kernel before=0 --shape 4,6 --steps 1500 --feed after=before
kernel void counter(in int before, out int after) { after = before + step_index() + 1; }"""

# Each back end takes the sine of a huge angle in its own way. That spoils the left half of y.
ASTRAY = """\
// runnel kernel astray.kernel --shape 8,8
kernel void astray(out vec2 r) {
  r = vec2(1e9, index(1) < 4 ? sin(1e12 * (3 + index(0))) : 0.5);
}"""

TIMES = re.compile(r"GL fragment \S+( [\d.]+ m?s){4}")


def open_ramp(start_app):
    Path("ramp.kernel").write_text(RAMP)
    return start_app("ramp.kernel")


def matrices(frame):
    numbers = [float(text.text) for text in frame.find_all(re.compile(r"^-?\d\.\d{3}$"))]
    return np.reshape(numbers, (3, 4, 4))


def tooltip_over_the_output(window, pattern=r"height\[(\d+)\]\[(\d+)\] (-?\d+)", across=0.5):
    picture = max(window.wait_until_idle().pictures, key=lambda box: box.width)
    window.hover(picture.at(across, 0.5))
    found = window.wait_until(lambda frame: frame.search(re.compile(pattern)), "a tooltip")
    return [float(number) for number in found.groups()]


def save_output(window, name):
    window.click("Save output…")
    return window.give_file(name)


def test_it_opens_on_the_editor_and_the_other_tabs_show_sources_and_passes(start_app):
    window = start_app("--view", "kernels")
    frame = window.frame()
    assert re.compile("colour: 512 . 512 of vec3") in frame
    assert frame.layout_faults() == []

    frame = window.click("Sources")
    shader, cuda = frame.find_all(re.compile(r"mandelbrot\(.*colour\) \{|mandelbrot\($"))
    assert shader.box.right < frame.find_all("__device__")[0].box.left < cuda.box.left
    assert frame.layout_faults() == []

    window.click("Fourway")
    frame = window.wait_for("Pass 4 of 4")
    assert "verified" in frame
    assert frame.layout_faults() == []

    frame = window.hover(frame.pictures[5].at(3.5 / 32, 2.5 / 32))
    assert "A[67]" in frame
    a, b, c = matrices(frame)
    np.testing.assert_allclose(c, a @ b, atol=0.004)

    frame = window.click("Next")
    assert "Pass 1 of 4" in frame
    assert len(frame.find_all("Not written")) == 3
    frame = window.press("Right")
    assert "Reads row 1 of A and all of B, and writes row 1 of C" in frame
    assert len(frame.find_all("Not written")) == 2
    window.click("Play")
    window.wait_for("Pass 3 of 4")

    window.choose("Variant", "single-pass")
    window.choose("Form", "Pretransposed")
    frame = window.wait_for("transpose(B)")
    assert "Pass 1 of 1" in frame
    a, b, c = matrices(frame)
    np.testing.assert_allclose(c, a @ b.T, atol=0.004)


def test_a_mistake_is_placed_and_mended_and_a_slider_runs_the_kernel_again(start_app):
    window = open_ramp(start_app)
    row, column, height = tooltip_over_the_output(window)
    assert height == 3 * (100 * row + column)

    window.click("100")
    window.press("End", "Left")
    window.type(" + slope")
    window.press("ctrl+Return")
    frame = window.wait_for(re.compile(r"Line 3, column 49: .*slope"))
    assert "out of date" in frame
    assert "agree" not in frame
    assert tooltip_over_the_output(window) == [row, column, height]

    window.click("ramp.kernel")
    window.click(re.compile("^Line 3"))
    window.press(*["Delete"] * len("slope"))
    window.type("7")
    window.press("ctrl+Return")
    frame = window.wait_until_gone("out of date")
    assert "Line 3" not in frame
    assert TIMES in frame
    assert "The outputs agree exactly" in frame
    assert tooltip_over_the_output(window) == [row, column, height + 7]

    window.press("Escape", "ctrl+s")
    window.wait_for("Saved ramp.kernel")
    assert Path("ramp.kernel").read_text() == RAMP.replace("(1));", "(1)) + 7;")

    number = window.beside("gain").box
    window.click((window.find("Benchmark").box.right + 20, number.centre[1]))
    gain = int(window.beside("gain").text)
    assert 3 < gain <= 10
    assert tooltip_over_the_output(window)[2] == gain * (100 * row + column) + 7


def test_many_steps_are_estimated_and_wait_for_the_users_word(start_app):
    Path("counter.kernel").write_text(COUNTER.replace("4,6 --steps 1500", "999,999 --steps 900000"))
    window = start_app("counter.kernel")
    assert "Nothing has run yet" in window.wait_for(QUESTION)
    window.click("Not now")
    assert QUESTION not in window.wait_until_idle()
    Path("counter.kernel").write_text(COUNTER.replace("1500", "20"))
    assert QUESTION not in window.wait_for("Step 20 of 20")


def test_steps_play_pause_and_go_one_at_a_time(start_app):
    def shown_step():
        (total,) = tooltip_over_the_output(window, r"after\[\d\]\[\d\] (\d+)")
        words = window.frame().search(re.compile(r"Step ([\d,]+) of 1,500"))[1]
        step = int(words.replace(",", ""))
        assert total == step * (step + 1) / 2
        return step

    Path("counter.kernel").write_text(COUNTER)
    window = start_app("counter.kernel")
    assert shown_step() == 1500
    window.click("Play")
    window.wait_for(re.compile(r"Step (?![12] |1,500 )"))
    window.click("Pause")
    paused = shown_step()
    assert 2 < paused < 1500
    window.click("Next")
    assert shown_step() == paused + 1
    window.press("Left", "Left")
    assert shown_step() == paused - 1
    assert window.frame().layout_faults() == []

    save_output(window, "sums.npy")
    window.wait_for("Saved sums.npy")
    assert np.load("sums.npy").tolist() == [[paused * (paused - 1) // 2] * 6] * 4


def test_a_shader_blurs_a_picture_as_the_command_does_and_saving_spares_files(start_app):
    def blur(*words):
        run("kernel", kernels / "blur.kernel", *words, "--backend", "gl-compute")

    kernels = ROOT / "assets" / "kernels"
    np.save("noise.npy", np.random.default_rng(5).random((12, 20), np.float32))
    blur("image=noise.npy", "-o", "photo.png")
    blur("image=photo.png", "-o", "expected.png")
    photo = Path("photo.png").read_bytes()
    window = start_app(kernels / "blur.comp")
    window.click(window.beside("image"))
    window.click("File")
    window.give_file("photo.png")
    assert window.wait_for(re.compile("result: 12 . 20 of float")).layout_faults() == []

    Path("out.png").write_text("older")
    assert "Replace the file?" in save_output(window, "out.png")
    assert Path("out.png").read_text() == "older"
    window.click("Replace")
    window.wait_for("Saved out.png")
    assert Path("out.png").read_bytes() == Path("expected.png").read_bytes()

    window.wait_until_idle()
    save_output(window, "photo.png")
    window.click("Replace")
    window.wait_for("Could not save photo.png")
    assert Path("photo.png").read_bytes() == photo

    blur("image=0.5", "--shape", "7,9", "-o", "photo.png")
    window.wait_for(re.compile("result: 7 . 9 of float"))


def test_a_wrong_component_beside_a_large_one_is_told_and_shown(start_app):
    Path("astray.kernel").write_text(ASTRAY)
    window = start_app("astray.kernel", "--backend", "cpu")
    frame = window.wait_for("r is wrong in 32 of 128 numbers")
    assert "agree" not in frame
    assert re.compile(r"CPU reference [\d.]+ m?s \N{EN DASH} \N{EN DASH} ") in frame

    window.click("Show where")
    assert window.wait_for(re.compile("r: [A-Za-z ]+ against CPU")).layout_faults() == []
    pattern = r"\(1000000000, (\S+)\) The reference has \(1000000000, (\S+)\)"
    found, expected = tooltip_over_the_output(window, pattern, across=0.1)
    assert abs(found - expected) > 1e-3
    assert tooltip_over_the_output(window, pattern, across=0.9) == [0.5, 0.5]
    window.hover("astray.kernel")
    picture, pixels = window.frame().pictures[0], window.pixels().sum(axis=2)
    left, right = (picture.at(across, 0.505) for across in (0.005, 0.995))
    assert pixels[int(left[1]), int(left[0])] > 3 * pixels[int(right[1]), int(right[0])]


def test_a_changed_file_reloads_and_unsaved_text_is_never_lost_without_a_question(start_app):
    window = open_ramp(start_app)
    Path("ramp.kernel").write_text(RAMP.replace("gain=3", "gain=12"))
    window.wait_for("Reloaded ramp.kernel")
    row, column, height = tooltip_over_the_output(window)
    assert height == 12 * (100 * row + column)

    window.click("100")
    window.press("End")
    window.type(" // mine")
    theirs = RAMP + " // theirs"
    Path("ramp.kernel").write_text(theirs)
    assert "// mine" in window.wait_for("Another program has changed the file.")
    window.click("Reload")
    assert "// mine" in window.click("Cancel")
    window.click("Keep mine")
    window.press("ctrl+s")
    window.wait_for("Replace the file?")
    window.click("Cancel")

    window.choose("Example", "dot.kernel")
    window.wait_for("ramp.kernel has unsaved changes.")
    window.click("Discard")
    window.wait_for("338350")  # The squares of 1 to 100.
    assert Path("ramp.kernel").read_text() == theirs


def test_text_that_was_running_when_the_app_died_is_recovered(start_app):
    store_settings('{"version": 1}')
    Path("counter.kernel").write_text(COUNTER.replace("--steps 1500", "--steps 2"))
    window = start_app("counter.kernel")
    window.click("in")
    window.press("Home")
    window.type("/* mine */")
    window.fill(window.beside("Steps"), "2000000000")
    window.wait_for(QUESTION)
    window.click("Start")
    window.wait_until(lambda frame: "Cancel" in frame and QUESTION not in frame, "the run")
    window.process.terminate()
    window.process.wait()
    assert "/* mine */" in json.loads(settings_file().read_text())["kernels.draft_text"]

    window = start_app("counter.kernel")
    frame = window.click("Recover")
    assert "/* mine */" in frame
    assert "unsaved" in frame


def test_a_named_view_takes_a_kernel_of_any_name():
    Path("ramp.txt").write_text(RAMP)
    assert TIMES in screenshot("ramp.txt", "--view", "kernels")
