"""The matching view, against what `runnel match` gives for the same files."""

import re
from pathlib import Path

import numpy as np
import pytest
from frame import screenshot
from program import ROOT, SHARED, refusal, run, run_json

VIEW = ("--view", "matching")
PAIR = ("left_u8.npy", "right_u8.npy")


@pytest.fixture(autouse=True)
def _with_two_sides():
    """60 rows and ever noisier copies, with keypoints and images named after them."""
    random = np.random.default_rng(5)
    rows = random.integers(0, 256, (60, 16))
    noisy = rows + random.normal(size=rows.shape) * np.linspace(0, 110, 60)[:, None]
    places = [(10 + 20 * (row % 10), 10 + 20 * (row // 10)) for row in range(60)]
    for name, values in (("left", rows), ("right", noisy[::-1])):
        np.save(f"{name}_u8.npy", values.clip(0, 255).astype(np.uint8))
        np.save(f"{name}_kp.npy", np.float32(places))
        Path(f"{name}.pgm").write_bytes(b"P5 200 120 255\n" + bytes([90]) * 24000)


def headline(*arguments):
    facts = run_json("match", *arguments)
    return f"{facts['matches']:,} of {facts['queries']:,} queries matched"


def test_the_images_are_maximised(start_app):
    window = start_app(*PAIR, *VIEW, "--backend", "cpu", size="1280x500")
    usual = window.frame().pictures[0]
    window.hover(usual.centre)
    window.press("m")
    assert window.wait_until_idle().pictures[0].width > usual.width
    window.press("m")
    assert window.wait_until_idle().pictures[0] == usual


def test_filtering_hovering_and_export(start_app):
    window = start_app(*PAIR, *VIEW, "--backend", "cpu")
    frame = window.frame()
    assert headline(*PAIR, "--ratio", 0.8) in frame
    assert "60 keypoints on 200 \N{MULTIPLICATION SIGN} 120 pixels" in frame
    first = frame.pictures[0].at(10 / 200, 10 / 120)
    assert "Query 0 → train 59 Distance 0" in window.hover(first)
    assert "with both ends in sight" in window.click(first, times=2)
    assert "with both ends in sight" not in window.press("f")

    x, y = window.find("0.4").box.centre
    assert headline(*PAIR, "--ratio", 0.4) + ", ratio under 0.40" in window.click((x, y - 30))
    x, y = window.find("0.8").box.centre
    window.click((x, y - 30))
    assert "ratio under 0.81" in window.press("bracketright")
    window.click("Cross-check")
    rule = ("--ratio", 0.81, "--cross-check")
    assert headline(*PAIR, *rule) in window.wait_for("cross-checked")

    window.press("ctrl+s")
    window.give_file("kept.csv")
    window.wait_for("Saved")
    run("match", *PAIR, *rule, "-o", "wanted.csv")
    assert Path("kept.csv").read_text() == Path("wanted.csv").read_text()

    keypoints = Path("left_kp.npy").read_bytes()
    window.press("ctrl+s")
    window.give_file("left_kp.npy")
    window.click("Replace")
    window.wait_for("Could not export")
    assert Path("left_kp.npy").read_bytes() == keypoints


def test_files_come_one_by_one_and_a_bad_one_changes_nothing(start_app):
    np.save("few.npy", np.ones((7, 2)))
    window = start_app(PAIR[0], *VIEW, "--backend", "cpu")
    assert "left_u8.npy is open" in window.frame()
    window.open_file(PAIR[1])
    matched = headline(*PAIR, "--ratio", 0.8)
    window.wait_for(matched)
    window.open_file("few.npy")
    assert matched in window.wait_for("few.npy has 7 keypoints, but left_u8.npy has 60 descriptors")


def test_named_files_are_sorted_by_kind_and_order():
    Path("a.csv").write_text("x,y\n" + "".join(f"{9 * row + 5},1\n" for row in range(60)))
    Path("wide.pgm").write_bytes(b"P5 40000 300 255\n" + bytes(12_000_000))
    frame = screenshot("wide.pgm", PAIR[0], "a.csv", PAIR[1], "right_kp.npy", "left.pgm", *VIEW)
    assert re.compile("Query.*left_u8.npy.*a.csv.*wide.pgm.*Train.*right_kp.npy.*left.pgm") in frame
    assert len(frame.pictures) == 2


def test_bare_binary_rows_start_on_hamming():
    np.save("bits.npy", np.random.default_rng(1).integers(0, 256, (1500, 32), np.uint8))
    frame = screenshot("bits.npy", "bits.npy", *VIEW)
    for words in ("Hamming · ", "rows in index order", "Thinned to 1,000 of 1,500 lines"):
        assert words in frame
    assert frame.layout_faults() == []


def test_a_graph_shows_the_generated_pair():
    frame = screenshot(ROOT / "assets" / "ski_area.csv", *VIEW)
    assert "of 400 queries matched" in frame
    assert len(frame.pictures) == 2


@pytest.mark.parametrize(
    ("files", "complaint"),
    [((PAIR[0], "other.npy"), "of dimension 20"), ((*PAIR, "cut.pgm"), "cut short")],
)
def test_files_that_do_not_fit_are_refused(files, complaint):
    np.save("other.npy", np.ones((4, 20)))
    Path("cut.pgm").write_bytes(b"P5 200 120 255\n" + bytes(50))
    assert complaint in refusal(2, "gui", *files, *VIEW, "--screenshot", "shot.png")


@pytest.mark.parametrize(
    ("pattern", "metric"), [("box/{}_orb_u8.npy", "hamming"), ("colmap/{}.png.txt", "l2")]
)
def test_real_features_find_their_images(pattern, metric):
    folder = SHARED / "data" / "descriptors"
    if not folder.is_dir():
        pytest.skip(f"there is no {folder}")
    files = [folder / pattern.format(name) for name in ("box", "box_in_scene")]
    frame = screenshot(*files, *VIEW)
    assert headline(*files, "--metric", metric, "--ratio", 0.8) in frame
    assert len(frame.pictures) == 2
