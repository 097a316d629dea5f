"""Graphs with labels: from files, from tables and from NetworkX."""

import gzip
import pickle
from decimal import Decimal
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import runnel

INF = np.inf
TOWNS = "from,to,length,time\nAyr,Bath,5,1\nBath,Čáslav,2,1\nAyr,Čáslav,9,1\n"
NETWORK = """<NUMBER OF ZONES> 3
<NUMBER OF NODES> 4
<FIRST THRU NODE> 4
<NUMBER OF LINKS> 4
<END OF METADATA>
~ init_node term_node capacity length free_flow_time ;
1 2 9 9 1 ;
2 3 9 9 1 ;
1 4 9 9 5 ;
4 3 9 9 5 ;
"""


def read(text, name="graph.csv", **flags):
    Path(name).write_text(text)
    return runnel.read_graph(name, **flags)


def test_a_file_keeps_its_labels(backend):
    graph = read(TOWNS, weight="length")
    assert graph.labels == ("Ayr", "Bath", "Čáslav")
    assert repr(graph) == "<runnel.Graph: 3 vertices, 3 directed edges, weight 'length'>"
    result = runnel.distances(graph, backend=backend)
    assert_array_equal(result, [[0, 5, 7], [INF, 0, 2], [INF, INF, 0]])
    assert result["Ayr", "Čáslav"] == 7
    assert result.path("Ayr", "Čáslav") == ["Ayr", "Bath", "Čáslav"]
    assert result.path("Bath", "Bath") == ["Bath"]
    assert result.path("Bath", "Ayr") is None
    assert result.run.device == runnel.devices(backend)[0]


@pytest.mark.parametrize("method", ["dense", "sparse", "dijkstra"])
def test_asking_for_less(method):
    graph = read(TOWNS, weight=3, directed=False)
    result = runnel.distances(
        graph, sources=["Čáslav", "Bath"], targets=iter(["Ayr"]), max_distance=6, method=method
    )
    assert (result.sources, result.targets) == (("Čáslav", "Bath"), ("Ayr",))
    assert result.matrix.tolist() == [[INF], [5]]
    assert result.path("Čáslav", "Ayr") is None
    assert repr(result) == f"<runnel.Distances: 2 x 1, by {method} on cpu>"
    with pytest.raises(KeyError, match="'Ayr' is not a source"):
        result["Ayr", "Ayr"]
    assert runnel.distances(graph, sources=[], method=method).matrix.shape == (0, 3)


def test_whole_numbers_get_narrow_lanes_and_fractions_those_of_their_dtype():
    def types(weight, **options):
        graph = runnel.Graph.from_edges(["a", "b"], ["b", "c"], [weight, 1])
        return runnel.distances(graph, method="dense", backend="cpu", **options).run.type

    assert [types(3.0), types(0.5), types(1 / 3)] == ["u16", "u16", "f64"]
    assert types(0.5, dtype="float32") == "f32"


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("0 1 5\n0 1 3\n", {}, 3),
        ("0 1 3\n0 1 5\n", {"duplicates": "last"}, 5),
        ("0 1 5\n0 1 3\n", {"duplicates": "sum"}, 8),
        ("0 1 5\n", {"unweighted": True}, 1),
        ("1 0 5\n1 2 6\n", {"directed": True}, INF),
        ("1 0 5\n1 2 6\n", {"source_column": 2, "target_column": 1}, 5),
        ("0 1 2\n0 1 7\n", {"first_line": "header", "weight": 3}, 7),
        ("0 0\n4 0\n", {"format": "matrix", "zero": "edge"}, 0),
        ("0 0\n4 0\n", {"format": "matrix", "zero": "none"}, INF),
    ],
)
def test_each_flag_reaches_the_reader(text, flags, expected):
    assert runnel.distances(read(text, "graph.txt", **flags))["0", "1"] == expected


def test_zones_are_not_crossed_unless_asked():
    graph = read(NETWORK, "net.tntp")
    assert graph.zones == ("1", "2", "3")
    skim = runnel.distances(graph, sources=graph.zones, targets=np.arange(1, 4))
    for result in (skim, pickle.loads(pickle.dumps(skim))):
        assert result[1, 3] == 10
        assert result.path(1, 3) == ["1", "4", "3"]
    assert runnel.distances(pickle.loads(pickle.dumps(graph)))[1, 3] == 10
    assert runnel.distances(read(NETWORK, "net.tntp", through_zones=True))[1, 3] == 2


def test_graphml_gives_positions():
    streets = nx.MultiDiGraph()
    streets.add_nodes_from([(7, {"x": 1.5, "y": 2.5}), (9, {"x": 3.0, "y": 4.0})])
    streets.add_edge(7, 9, length=12.5)
    nx.write_graphml(streets, "streets.graphml")
    Path("streets.graphml.gz").write_bytes(gzip.compress(Path("streets.graphml").read_bytes()))
    graph = runnel.read_graph(Path("streets.graphml.gz"))
    assert graph.positions.tolist() == [[1.5, 2.5], [3, 4]]
    assert runnel.distances(graph)[7, 9] == 12.5


def test_a_doubtful_file_is_answered_with_keywords():
    with pytest.raises(runnel.InputError, match=r"graph.csv.*weight=.* or unweighted=True"):
        read(TOWNS)
    with pytest.raises(ValueError, match=r"graph.csv:2"):
        read("a,b,1\nb,c,nan\n")
    with pytest.raises(FileNotFoundError):
        runnel.read_graph("absent.csv")


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize(
    "weight",
    ["weight", "time", None, lambda source, target, _: None if source == 0 else len(str(target))],
    ids=["default", "named", "hops", "function"],
)
def test_networkx_gives_the_same_distances(random, kind, weight):
    labels = [*range(9), *"abcdefg", "3", (1, 2), frozenset({3}), 2.5, "alone"]
    graph = kind()
    graph.add_nodes_from(labels)
    for source, target, cost, time in random.integers(0, len(labels) - 1, (70, 4)).tolist():
        graph.add_edge(labels[source], labels[target], weight=cost, time=time / 4)
    result = runnel.distances(graph, weight=weight)
    expected = dict(nx.all_pairs_dijkstra_path_length(graph, weight=weight))
    assert result.sources == result.targets == tuple(labels)
    assert result.matrix.tolist() == [[expected[a].get(b, INF) for b in labels] for a in labels]
    if isinstance(weight, str):
        for target, length in expected[(1, 2)].items():
            assert nx.path_weight(graph, result.path((1, 2), target), weight) == length


def test_edges_are_counted_only_where_they_have_no_attributes():
    graph = nx.path_graph(4)
    assert runnel.distances(graph)[3, 0] == 3
    nx.set_edge_attributes(graph, 2, "length")
    with pytest.raises(runnel.InputError, match=r"from 0 to 1 has no 'weight', only \['length'\]"):
        runnel.distances(graph)
    assert runnel.distances(nx.Graph()).matrix.shape == (0, 0)


def test_a_negative_cycle_is_named_by_its_labels():
    graph = runnel.Graph.from_edges([9, "x", (1, 2)], ["x", (1, 2), "x"], [1, 1, -2])
    with pytest.raises(runnel.NegativeCycleError, match=r"x -> \(1, 2\)") as caught:
        runnel.distances(graph)
    assert set(caught.value.cycle) == {"x", (1, 2)}


def test_labels_give_the_order_and_the_vertices_without_edges():
    graph = runnel.Graph.from_edges(np.array([5]), [3], labels=[3, 4, 5], directed=False)
    assert runnel.distances(graph).matrix.tolist() == [[0, INF, 1], [INF, 0, INF], [1, INF, 0]]


def test_a_table_may_hold_times_as_labels_and_decimals_or_text_as_weights():
    times = np.array(["2020-01-01", "2020-01-02", "2020-01-03"], "datetime64[ns]")
    for weights in [Decimal("1.5"), 2], ["1.5", "2"]:
        result = runnel.distances(runnel.Graph.from_edges(times[:2], times[1:], weights))
        assert result[times[0], times[2]] == 3.5


def test_fractions_are_solved_in_float64_or_offered_float32(backend):
    graph = runnel.Graph.from_edges(["a", "b"], ["b", "c"], [1 / 7, 2 / 7])
    if backend == "gl-fragment":
        with pytest.raises(runnel.UnsupportedError, match='Try backend="auto" or dtype="float32"'):
            runnel.distances(graph, backend=backend)
    else:
        assert runnel.distances(graph, backend=backend)["a", "c"] == 1 / 7 + 2 / 7
    assert runnel.distances(graph, backend=backend, dtype="float32")["a", "c"] == pytest.approx(
        3 / 7
    )


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda graph: runnel.distances(graph, sources=["z"]), ValueError, "no vertex 'z'"),
        (lambda graph: runnel.distances(graph, sources="a"), TypeError, r"\['a'\]"),
        (lambda graph: runnel.distances(graph, weight="time"), ValueError, "NetworkX"),
        (lambda graph: runnel.distances(graph, max_distance=np.nan), ValueError, "not a number"),
        (lambda graph: runnel.distances(np.eye(2)), TypeError, "shortest_path"),
        (lambda graph: runnel.shortest_path(graph), TypeError, "runnel.distances"),
        (lambda graph: graph.from_edges([1], [2, 3]), ValueError, "1 sources, 2 targets"),
        (lambda graph: graph.from_edges(["a"], ["b"], [np.nan]), ValueError, "from a to b"),
        (lambda graph: graph.from_edges([np.nan], ["b"]), ValueError, "NaN"),
        (lambda graph: graph.from_edges([None], ["b"]), ValueError, "label is missing"),
        (lambda graph: graph.from_edges([1], [2], np.ma.masked_all(1)), ValueError, "masked"),
        (
            lambda graph: graph.from_edges([1], [2], np.array(["NaT"], "m8[s]")),
            TypeError,
            "timedelta",
        ),
        (lambda graph: graph.from_edges([1], [2], np.array([1j])), TypeError, "complex"),
        (lambda graph: runnel.distances(graph, sources=np.array("ab")), TypeError, r"\['ab'\]"),
        (lambda graph: graph.from_edges([1], [1], labels=[1, 1]), ValueError, "differ"),
    ],
)
def test_mistakes(call, error, message):
    with pytest.raises(error, match=message):
        call(runnel.Graph.from_edges(["a"], ["b"]))
