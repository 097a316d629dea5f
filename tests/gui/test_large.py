"""Work that is too long to start unasked, and networks whose matrices are too large to hold."""

import re
from pathlib import Path

import numpy as np
import pytest
from program import SHARED, run
from window import QUESTION


def shared_file(name):
    path = SHARED / "data" / name
    if not path.exists():
        pytest.skip(f"there is no {path}; set RUNNEL_SHARED")
    return path


def number(text):
    return int(text.replace(",", ""))


@pytest.fixture
def generated_roads():
    run("generate", "road", "--size", 130_000, "-o", "roads.gr")
    return "roads.gr"


@pytest.fixture
def new_york():
    return shared_file("roads/new_york.gr.gz")


@pytest.fixture
def long_street():
    Path("street.txt").write_text("".join(f"{i} {i + 1} 1\n" for i in range(9000)))
    return "street.txt"


@pytest.fixture
def philadelphia():
    return shared_file("graphs/Philadelphia_net.tntp")


@pytest.mark.parametrize("network", ["generated_roads", "new_york"])
def test_a_network_opens_without_its_matrix(start_app, request, network):
    file = request.getfixturevalue(network)
    window = start_app(file, "--threads", 2)
    if QUESTION in window.frame():
        window.click("Start")  # Laying it out may be long work for one slow core.
    window.wait_for(" steps")
    frame = window.wait_until_idle()
    assert "Prepared in" in frame
    assert frame.layout_faults() == []
    ends = frame.beside("to").text, frame.search(re.compile(r"by distance from (\d+)"))[1]
    shown = {ends[::-1]: number(frame.search(re.compile(r"([\d,]+) in [\d,]+ steps"))[1])}

    def read_cell(point):
        window.hover(point)
        found = window.wait_for(tooltip := re.compile(r"From (\d+) To (\d+) Distance ([\d,]+)$"))
        source, target, distance = found.search(tooltip).groups()
        shown[source, target] = number(distance)
        return distance.replace(",", "")

    point = frame.pictures[0].at(0.3, 0.6)
    read_cell(point)
    window.click(point, times=2)
    zoomed = window.wait_until_idle().pictures[0]
    distance = read_cell(zoomed.at(0.2, 0.3))
    assert window.wait_until_idle().find_all(distance)

    Path("pairs.txt").write_text("".join(f"{source} {target}\n" for source, target in shown))
    run("apsp", file, "--pairs", "pairs.txt", "--method", "dijkstra", "-o", "pairs.npy")
    assert np.load("pairs.npy").ravel().tolist() == list(shown.values())
    assert len(shown) == 3

    window.choose("Widths", "Betweenness")
    window.wait_for(QUESTION)
    window.click("Not now")
    assert window.wait_until_idle().beside("Widths").text == "Plain"


def test_the_map_shows_betweenness_and_loads_as_widths(start_app):
    def ink():
        window.hover("Widths")
        top, foot = window.find("Graph").box, window.find(re.compile("^Widest|^Laid out")).box
        picture = window.pixels()[int(top.bottom) + 9 : int(foot.top), int(top.left) : -20]
        return (picture.astype(int).sum(axis=2) > 230).sum()

    Path("star.csv").write_text("from,to,km\n" + "".join(f"hub,{v},1\n{v},hub,1\n" for v in "abcd"))
    Path("trips.csv").write_text("origin,destination,trips\na,b,700\nc,a,550\n")
    window = start_app("star.csv")
    plain = ink()
    window.choose("Widths", "Betweenness")
    window.wait_for("Widest line: 8")
    assert ink() > plain + 400
    window.choose("Widths", "Loads…")
    window.give_file("trips.csv")
    assert window.wait_for("Widest line: 1,250").layout_faults() == []

    window.choose("Compute", "Tiles in view")
    window.click("Solve")
    assert "Widest line: 1,250" in window.wait_for("A sample of pairs")
    window.choose("Widths", "Plain")
    window.wait_for("Laid out from its distances")


@pytest.mark.parametrize("network", ["long_street", "philadelphia"])
def test_difference_asks_first_and_nothing_waits_for_the_answer(start_app, request, network):
    window = start_app(request.getfixturevalue(network), "--view", "difference", "--threads", 1)
    assert QUESTION in window.frame()
    assert window.frame().layout_faults() == []
    assert QUESTION not in window.click("Distances")
    assert QUESTION in window.click("Difference")
    assert "Compare now" in window.press("Escape")

    window.click("Compare")
    window.wait_for(QUESTION)
    Path("pair.csv").write_text("north,south,5\n")
    window.open_file("pair.csv")
    assert QUESTION not in window.wait_for("Identical in every one of 4 entries")


def test_playback_asks_first_and_starts_once_it_is_short(start_app):
    window = start_app("--view", "playback", "--backend", "cpu", "--threads", 1)
    window.wait_for("cells changed")
    window.choose("Back end", "GL compute")
    if QUESTION not in window.wait_until_idle():
        pytest.skip("this GPU records the graph too quickly to ask")
    window.choose("Vertices", "A part of 128")
    assert QUESTION not in window.wait_for("128 of its 2,025 vertices")


def test_matching_asks_first(start_app):
    np.save("many.npy", np.random.default_rng(1).integers(0, 256, (200_000, 32), np.uint8))
    window = start_app(
        "many.npy", "many.npy", "--view", "matching", "--backend", "cpu", "--threads", 1
    )
    assert QUESTION in window.frame()
    window.click("Start")
    window.wait_for(re.compile("Matching many.* Cancel"))
