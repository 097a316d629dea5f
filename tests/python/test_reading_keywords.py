"""The keywords of read_graph that say how a file is to be read."""

import pickle
from pathlib import Path

import pytest

import runnel

COMPOSED, DECOMPOSED = "K\u00f6ln", "Ko\u0308ln"


def read(text, saved_as="utf-8", **keywords):
    Path("g.csv").write_bytes(text.encode(saved_as))
    return runnel.read_graph("g.csv", **keywords)


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "utf-16-le", "utf_32_be"])
def test_another_encoding_is_an_error_until_it_is_named(encoding):
    text = f"{COMPOSED},Bonn,27\n"
    with pytest.raises(runnel.InputError, match=r"g\.csv:1: .*\. Try encoding=\.\.\.$"):
        read(text, encoding)
    assert read(text, encoding, encoding=encoding).labels == (COMPOSED, "Bonn")


def test_a_label_of_a_file_is_found_in_either_normal_form():
    graph = read(f"a,{DECOMPOSED},3\n{COMPOSED},b,4\n")
    assert graph.labels == ("a", COMPOSED, "b")
    for same in (graph, pickle.loads(pickle.dumps(graph))):
        result = runnel.distances(same, sources=[DECOMPOSED])
        assert result[COMPOSED, "b"] == result[DECOMPOSED, "b"] == 4


def test_labels_from_python_stay_as_they_are():
    assert runnel.Graph.from_edges([COMPOSED], [DECOMPOSED]).labels == (COMPOSED, DECOMPOSED)


@pytest.mark.parametrize(
    ("text", "keywords", "pair", "distance"),
    [
        ("a|b,c|7\n", {"separator": "comma"}, ("a|b", "c|7"), 1),
        ("from;to;km\na;b;1.250\n", {"decimal": "comma"}, ("a", "b"), 1250),
        ("a,b,1\na,b,5\n", {"skip_lines": 1}, ("a", "b"), 5),
        ("from,to,km\n1,2,3\n2.0,3,4\n", {"labels": "numbers"}, (1, 3), 7),
        ("from,to,km,way\na,b,5,0\n", {"direction_column": 4}, ("b", "a"), 5),
        ("*Vertices 2\n*Edges\n1 2 5\n", {"format": "pajek"}, (2, 1), 5),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_a_keyword_settles_a_doubt(text, keywords, pair, distance):
    assert runnel.distances(read(text, **keywords))[pair] == distance


def test_the_graph_names_its_direction_column():
    text = "from,to,km,oneway\na,b,5,no\n"
    assert read(text).direction_column == "oneway"
    assert read(text, direction_column="none").direction_column is None


@pytest.mark.parametrize(
    "keywords", [{"separator": ";"}, {"decimal": ","}, {"labels": "int"}, {"skip_lines": -1}]
)
def test_a_wrong_keyword_is_named(keywords):
    with pytest.raises(runnel.InputError, match=f"^{next(iter(keywords))} must be"):
        read("a,b,1\n", **keywords)
