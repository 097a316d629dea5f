"""The Kernels view, in the real window."""

import re
from pathlib import Path

import numpy as np
from frame import screenshot
from program import ROOT

RAMP = """\
// runnel kernel ramp.kernel gain=3 --shape 20,30
kernel void ramp(uniform int gain, out int height) {
  height = gain * (100 * index(0) + index(1));
}"""

TIMES = re.compile(r"GL fragment \S+( [\d.]+ m?s){4}")


def open_ramp(start_app):
    Path("ramp.kernel").write_text(RAMP)
    return start_app("ramp.kernel")


def matrices(frame):
    numbers = [float(text.text) for text in frame.find_all(re.compile(r"^-?\d\.\d{3}$"))]
    return np.reshape(numbers, (3, 4, 4))


def tooltip_over_the_output(window):
    picture = max(window.wait_until_idle().pictures, key=lambda box: box.width)
    window.hover(picture.centre)
    found = window.wait_until(
        lambda frame: frame.search(re.compile(r"height\[(\d+)\]\[(\d+)\] (-?\d+)")), "a tooltip"
    )
    return [int(number) for number in found.groups()]


def test_stepping_through_the_passes(start_app):
    window = start_app("--view", "kernels")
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


def test_a_mistake_is_placed_and_then_mended(start_app):
    window = open_ramp(start_app)
    row, column, height = tooltip_over_the_output(window)
    assert height == 3 * (100 * row + column)

    window.click("100")
    window.press("End", "Left")
    window.type(" + slope")
    window.press("ctrl+Return")
    frame = window.wait_for(re.compile(r"Line 3, column 49: .*slope"))
    assert "out of date" in frame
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
    assert "kernels from the command line" in frame
    assert tooltip_over_the_output(window) == [row, column, height + 7]

    window.press("Escape", "ctrl+s")
    window.wait_for("Saved ramp.kernel")
    assert Path("ramp.kernel").read_text() == RAMP.replace("(1));", "(1)) + 7;")


def test_a_control_runs_the_kernel_again(start_app):
    window = open_ramp(start_app)
    gain = window.beside("gain").box.centre
    window.drag(gain, (gain[0] + 50, gain[1]))
    gain = int(window.beside("gain").text)
    assert gain > 3
    row, column, height = tooltip_over_the_output(window)
    assert height == gain * (100 * row + column)


def test_unsaved_text_is_not_lost_without_a_question(start_app):
    window = open_ramp(start_app)
    window.click("100")
    window.press("End")
    window.type(" // mine")
    window.choose("Example", "Dot")
    window.wait_for("ramp.kernel has unsaved changes.")
    assert "// mine" in window.click("Cancel")

    window.ask_to_close()
    window.wait_for("ramp.kernel has unsaved changes.")
    window.click("Cancel")

    window.choose("Example", "Dot")
    window.click("Discard")
    window.wait_for("338350")  # The squares of 1 to 100.
    assert Path("ramp.kernel").read_text() == RAMP


def test_a_screenshot_of_a_kernel_shows_the_editor():
    frame = screenshot(ROOT / "assets" / "kernels" / "blur.kernel", "--view", "kernels")
    assert re.compile("result: 256 . 256 of float") in frame
    assert TIMES in frame
    assert frame.layout_faults() == []


def test_a_named_view_takes_a_kernel_of_any_name():
    Path("ramp.txt").write_text(RAMP)
    assert TIMES in screenshot("ramp.txt", "--view", "kernels")
