"""The flags that say how to read a file reach the reader, from every command that has them."""

from pathlib import Path

import numpy as np
import pytest
from program import refusal, run, run_json, write

TOWNS = "from,to,km\nМосква,Тверь,180\nТверь,Псков,520\n"  # noqa: RUF001
COMPOSED, DECOMPOSED = "K\u00f6ln", "Ko\u0308ln"
LINKS = "from,to,km,way\na,b,1,0\nb,c,2,1\n"


def saved(name, text, encoding):
    Path(name).write_bytes(text.encode(encoding))
    return name


def test_another_encoding_is_an_error_until_it_is_named():
    graph = saved("g.csv", TOWNS, "cp1251")
    cause, advice = refusal(2, "apsp", graph).splitlines()
    assert "g.csv:2: " in cause
    assert advice == "Try --encoding NAME"
    summary = run_json("apsp", graph, "--encoding", "cp1251", "--path", "Москва", "Псков")
    assert (summary["path"], summary["distance"]) == (["Москва", "Тверь", "Псков"], 700)
    assert "no encoding" in refusal(2, "apsp", graph, "--encoding", "cyrilic")


def test_the_encoding_holds_for_lists_unless_they_have_a_mark():
    summary = run_json(
        *("apsp", saved("g.csv", TOWNS, "cp1251"), "--encoding", "cp1251"),
        *("--sources", saved("from.txt", "Тверь\n", "cp1251")),
        *("--targets", saved("to.txt", "Псков\n", "utf-8-sig")),
    )
    assert summary["sum"] == 520


@pytest.mark.parametrize(("stored", "typed"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_names_may_be_typed_in_either_normal_form(stored, typed):
    graph = write("g.csv", f"from,to,{stored},other\na,{stored},3,9\n{typed},b,4,9\n")
    sources = write("s.txt", typed)
    summary = run_json("apsp", graph, "--weight", typed, "--sources", sources, "--path", "a", typed)
    assert (summary["sum"], summary["path"], summary["distance"]) == (4, ["a", COMPOSED], 3)


def test_a_kernel_may_have_any_bytes_in_a_comment():
    source = "// Größe\nkernel void twice(in float x, out float r) { r = 2.0 * x; }\n"
    np.save("x.npy", np.float32([1, 2]))
    run("kernel", saved("k.kernel", source, "latin-1"), "x=x.npy", "-o", "r.npy")
    assert np.load("r.npy").tolist() == [2, 4]


@pytest.mark.parametrize(
    ("text", "flags", "vertices", "total"),
    [
        ("a|b,c|7\n", ["--separator", "comma"], 2, 1),
        ("from;to;km\na;b;1.250\n", ["--decimal", "comma"], 2, 1250),
        ("from;to;km\na;b;1.250\n", ["--decimal", "point"], 2, 1.25),
        ("x,y,9\na,b,5\n", ["--skip-lines", 1], 2, 5),
        ("from,to,km\n1,2,3\n2.0,3,4\n", ["--labels", "text"], 4, 7),
        ("from,to,km\n1,2,3\n2.0,3,4\n", ["--labels", "numbers"], 3, 14),
    ],
    ids=lambda value: " ".join(map(str, value)) if isinstance(value, list) else "",
)
def test_a_flag_settles_a_doubt(text, flags, vertices, total):
    summary = run_json("apsp", write("g.csv", text), *flags)
    assert (summary["vertices"], summary["sum"]) == (vertices, total)


def test_the_summary_names_the_direction_column():
    flags = ["apsp", write("g.csv", LINKS.replace("way", "oneway")), "--weight", "km"]
    summary = run_json(*flags)
    assert (summary["direction_column"], summary["reachable_pairs"]) == ("oneway", 4)
    assert "weight 'km', direction 'oneway'" in run(*flags)
    summary = run_json(*flags, "--direction-column", "none")
    assert (summary["direction_column"], summary["reachable_pairs"]) == (None, 3)


def test_a_direction_column_may_have_any_name():
    summary = run_json("apsp", write("g.csv", LINKS), "--direction-column", "way")
    assert (summary["direction_column"], summary["reachable_pairs"]) == ("way", 4)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("networkx", "a b {'weight': 5}\n"),
        ("pajek", "*Vertices 2\n*Arcs\n1 2 5\n"),
        ("gml", "graph [ directed 1 node [id 1] node [id 2] edge [source 1 target 2 weight 5] ]"),
    ],
)
def test_a_format_may_be_named(name, text):
    summary = run("apsp", write("graph", text), "--format", name)
    assert f"format {name}" in summary
    assert "max 5," in summary


def test_minplus_takes_the_encoding():
    matrix = saved("m.csv", ",Псков,Тверь\nПсков,0,5\nТверь,5,0\n", "cp1251")  # noqa: RUF001
    assert "--encoding NAME" in refusal(2, "minplus", matrix, matrix, "-o", "c.csv")
    run("minplus", matrix, matrix, "-o", "c.csv", "--encoding", "cp1251")
    assert "Псков,0,5" in Path("c.csv").read_text(encoding="utf-8")


def test_minplus_takes_the_flags_of_a_table():
    matrix = write("m.csv", "7;7\n0;1.250\n2;0\n")
    flags = ["--skip-lines", 1, "--separator", "semicolon", "--decimal", "comma"]
    run("minplus", matrix, matrix, "-o", "c.npy", *flags)
    assert np.load("c.npy").tolist() == [[0, 1250], [2, 0]]
