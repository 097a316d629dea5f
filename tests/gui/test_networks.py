"""Real networks in the distances view: the preview of a file, coordinates, methods and zones."""

import gzip
import re
from pathlib import Path

import pytest
from frame import screenshot

TRIPS = "from,to,km,minutes\nAyr,Bath,3,8\nBath,Cork,4,9\n"
# Node 1 is a zone, and the short way from 2 to 3.
ZONED = """<NUMBER OF ZONES> 1
<NUMBER OF NODES> 3
<FIRST THRU NODE> 2
<NUMBER OF LINKS> 3
<END OF METADATA>
~ init_node term_node capacity length free_flow_time ;
2 1 9 100 100 ;
1 3 9 23 23 ;
2 3 9 777 777 ;
"""


def made(name, content):
    Path(name).write_text(content)
    return name


def marked_columns(frame):
    """The name below each mark in the preview's table."""
    marked = {}
    for mark in frame.find_all(re.compile(r"^(Source|Target|Weight|Direction) column$")):
        if mark.box.top >= frame.find_all("Format")[-1].box.top:
            continue  # The label of a choice.
        below = [
            text
            for text in frame.texts
            if text.layer == mark.layer
            and abs(text.box.left - mark.box.left) < 3
            and text.box.top > mark.box.top
        ]
        marked[mark.text.split()[0]] = min(below, key=lambda text: text.box.top).text
    return marked


def test_an_ambiguous_file_opens_a_preview_that_settles_it(start_app):
    window = start_app(made("pair.csv", "north,south,5\n"))
    window.open_file(made("trips.csv", TRIPS))
    frame = window.wait_for("trips.csv:1")
    assert {"Cork", "9"} <= {text.text for text in frame.texts}
    assert marked_columns(frame) == {"Source": "from", "Target": "to"}
    assert frame.layout_faults() == []
    assert "How to read the file" in window.click("Open")
    window.click("Cancel")
    assert "2 vertices, 1 edge" in window.wait_until_gone("How to read the file")

    window.open_file("trips.csv")
    window.wait_for("trips.csv:1")
    window.choose("Weight", "minutes")
    window.wait_for("Reads as 3 vertices, 2 edges, directed")
    window.choose("Source", "to")
    frame = window.wait_until_idle()
    assert marked_columns(frame) == {"Source": "to", "Target": "from", "Weight": "minutes"}
    window.click("Open")
    assert "source 'to', target 'from'" in window.wait_for("distance 17 in 2 steps")

    window.click("Read as…")
    window.wait_for("Reads as")
    window.choose("Direction", "Undirected")
    window.choose("Weight", "No weight")
    window.click("Open")
    assert "2 edges, undirected" in window.wait_for("distance 2 in 2 steps")


@pytest.mark.parametrize(("meaning", "size"), [("An edge", "2 edges"), ("No edge", "1 edge")])
def test_the_preview_asks_what_a_zero_means(start_app, meaning, size):
    window = start_app(made("matrix.csv", ",a,b\na,0,0\nb,4,0\n"))
    window.wait_for("Take zeros as edges or take zeros as no edge.")
    window.choose("A zero is", meaning)
    window.click("Open")
    assert f"2 vertices, {size}" in window.wait_for("Solved on")


def test_the_preview_asks_for_the_encoding(start_app):
    Path("towns.csv").write_text("from,to,km\nПсков,Тверь,520\n", encoding="cp1251")  # noqa: RUF001
    window = start_app("towns.csv")
    frame = window.wait_for("Choose the encoding.")
    assert "towns.csv:2" in frame
    assert frame.layout_faults() == []
    window.choose("Encoding", "Cyrillic (Windows-1251)")
    frame = window.wait_for("Reads as 2 vertices")
    assert frame.find_all("Псков")
    assert frame.layout_faults() == []

    window.choose("Encoding", "UTF-8, or as the file says")
    assert not window.wait_for("Choose the encoding.").find_all("Псков")
    window.choose("Encoding", "Cyrillic (Windows-1251)")
    window.wait_for("Reads as 2 vertices")
    window.click("Open")
    assert "from Псков" in window.wait_for("distance 520 in 1 step")


def test_the_preview_offers_the_direction_column(start_app):
    window = start_app(made("links.csv", "from,to,km,direction\na,b,3,0\nb,c,4,1\n"))
    window.wait_for("no direction column")
    window.choose("Direction column", "None")
    assert "Direction" not in marked_columns(window.wait_for("Reads as 3 vertices"))
    window.choose("Direction column", "direction")
    assert marked_columns(window.wait_until_idle())["Direction"] == "direction"
    window.click("Open")
    assert "direction 'direction'" in window.wait_for("Solved on")


def test_the_preview_sets_how_a_table_is_cut_and_read(start_app):
    window = start_app(made("pair.csv", "north,south,5\n"))
    window.click("Read as…")
    window.wait_for("Reads as")
    made("pair.csv", "7;8;9\n1;2;1.250\n2.0;3;4\n")
    window.choose("Separator", "Semicolon")
    window.fill(window.beside("Lines to skip"), "1")
    window.choose("Decimal mark", "Comma")
    window.choose("Labels", "Numbers")
    window.wait_for("Reads as 3 vertices, 2 edges")
    window.click("Open")
    window.wait_for("distance 1,254 in 2 steps")


def test_coordinates_place_the_graph_with_north_up(start_app):
    def slope(frame):
        """Of the path from Ayr to Cork: how far up it goes for each pixel to the right."""
        [start], [end] = frame.find_all("from Ayr"), frame.find_all("to Cork")
        (left, low), (right, high) = start.box.centre, end.box.centre
        return (low - high) / (right - left)

    graph = made("towns.csv", "from,to,km\nAyr,Bath,3\nBath,Cork,4\n")
    window = start_app(graph)
    window.wait_for("Laid out from its distances")
    window.click("Coordinates…")
    window.give_file(made("rising.txt", "Ayr 0 0\nCork 9 9\nOslo 5 5\n"))
    frame = window.wait_for("Coordinates place 2 of 3 vertices")
    assert "rising.txt has 1 row for no vertex" in frame
    assert slope(window.wait_until_idle()) > 0.5

    window.open_file(made("falling.csv", "name,lat,lon\nAyr,60.5,1\nBath,60,2\nCork,59.5,3\n"))
    window.wait_for("Coordinates place all 3 vertices")
    assert slope(window.wait_until_idle()) < -0.5

    window.open_file(made("other.csv", "id,x,y\n1,2,3\n"))
    assert "all 3 vertices" in window.wait_for("none of its labels is a vertex of the graph")


def test_coordinates_come_with_graphml_or_as_a_second_file():
    nodes = [f'<node id="{v}"><data key="x">{v}</data><data key="y">7</data></node>' for v in "12"]
    keys = [f'<key id="{axis}" for="node" attr.name="{axis}"/>' for axis in "xy"]
    graph = f'<graph edgedefault="directed">{"".join(nodes)}<edge source="1" target="2"/></graph>'
    made("pair.graphml", f"<graphml>{''.join(keys)}{graph}</graphml>")
    assert "Coordinates place all 2 vertices" in screenshot("pair.graphml")

    made("road.gr", "p sp 3 2\na 1 2 5\na 2 3 6\n")
    Path("road.co.gz").write_bytes(gzip.compress(b"p aux sp co 3\nv 1 0 0\nv 2 5 0\nv 3 5 6\n"))
    for files in [("road.gr", "road.co.gz"), ("road.co.gz", "road.gr")]:
        assert "Coordinates place all 3 vertices" in screenshot(*files)


def test_each_method_runs_and_zones_are_closed_until_asked(start_app):
    window = start_app(made("zoned.tntp", ZONED), "--backend", "cpu")
    frame = window.wait_for("Expected to take")
    assert frame.find_all("777")
    for method in ("Dense", "Sparse", "Dijkstra"):
        window.choose("Method", method)
        window.click("Solve")
        frame = window.wait_for(f"Method {method.lower()}")
        assert frame.find_all("777")
        assert "Expected to take" not in frame

    window.choose("Back end", "GL fragment")
    window.click("Solve")
    window.click("Let Runnel choose the method")
    window.wait_for("Solved on GL fragment")

    window.click("Playback")
    window.wait_for("Paths pass through zones here")
    window.click("Distances")
    window.click("Paths may pass through zones")
    frame = window.wait_for("123")
    assert not frame.find_all("777")
