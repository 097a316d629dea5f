"""Output files: their formats, and that they appear whole or not at all."""

import csv
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import CASES, NO_PATH_INT32, attempt, files_here, refusal, run, run_json, write

DISTANCES = np.array([[0, 2, 5], [np.inf, 0, 3], [np.inf, np.inf, 0]])
AS_INT32 = np.where(np.isinf(DISTANCES), NO_PATH_INT32, DISTANCES).astype("<i4").tobytes()
AS_CSV = [["a", "0", "2", "5"], ["b", "inf", "0", "3"], ["c", "inf", "inf", "0"]]


@pytest.fixture
def graph():
    return write("chain.csv", "from,to,cost\na,b,2\nb,c,3\na,c,9\n")


def rows_of(text):
    return list(csv.reader(text.splitlines()))


def test_npy_is_float32_with_labels_beside_it(graph):
    assert "out.npy" in run("apsp", graph, "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), DISTANCES.astype(np.float32), strict=True)
    assert Path("out.labels.txt").read_text().splitlines() == ["a", "b", "c"]


def test_npy_widens_to_keep_whole_numbers_exact():
    run("apsp", CASES / "sums_past_int32.csv", "-o", "out.npy")
    distances = np.load("out.npy")
    assert distances.dtype == np.float64
    assert distances[np.isfinite(distances)].max() == 6000000003


def test_csv_has_labels_and_reads_back_as_a_graph(graph):
    run("apsp", graph, "-o", "out.csv")
    header, *rows = rows_of(Path("out.csv").read_text())
    assert (header[1:], rows) == (["a", "b", "c"], AS_CSV)
    assert run_json("apsp", "out.csv")["sum"] == 10


def test_long_format_lists_reachable_pairs(graph):
    run("apsp", graph, "-o", "out.csv", "--output-format", "long")
    header, *rows = rows_of(Path("out.csv").read_text())
    assert header == ["origin", "destination", "distance"]
    assert [row for row in rows if row[0] != row[1]] == [
        ["a", "b", "2"],
        ["a", "c", "5"],
        ["b", "c", "3"],
    ]


@pytest.mark.parametrize("flags", [["out.bin"], ["out.out"], ["out", "--output-format", "bin"]])
def test_raw_int32(graph, flags):
    run("apsp", graph, "-o", *flags)
    assert Path(flags[0]).read_bytes() == AS_INT32


def test_binary_graph_is_answered_in_int32_unless_the_name_says_otherwise():
    np.array([3, 2, 0, 1, 2, 1, 2, 3], "<i4").tofile("graph")
    run("apsp", "graph", "-o", "answer")
    assert Path("answer").read_bytes() == AS_INT32
    run("apsp", "graph", "-o", "answer.npy")
    np.testing.assert_array_equal(np.load("answer.npy"), DISTANCES)


def test_unknown_extension_asks_for_a_format(graph):
    assert "--output-format" in refusal(2, "apsp", graph, "-o", "out.xlsx")


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_result_on_stdout_sends_the_summary_to_stderr(graph, name):
    outcome = attempt("apsp", graph, "-o", name, "--output-format", "bin")
    assert (outcome.code, outcome.stdout) == (0, AS_INT32)
    assert "3 reachable" in outcome.stderr
    assert "--json" in refusal(2, "apsp", graph, "-o", name, "--output-format", "bin", "--json")


def test_null_device_can_be_both_output_and_stdout(graph):
    flags = ["-o", "/dev/null", "--output-format", "npy", "--json"]
    assert attempt("apsp", graph, *flags, stdout=subprocess.DEVNULL).code == 0


@pytest.mark.parametrize("name", ["chain.csv", "./chain.csv", "link.csv"])
def test_input_is_never_replaced(graph, name):
    before = graph.read_bytes()
    Path("link.csv").symlink_to(graph)
    assert "input" in refusal(2, "apsp", graph, "-o", name)
    assert graph.read_bytes() == before


def test_input_on_stdin_is_never_replaced(graph):
    with graph.open() as stream:
        assert "input" in refusal(2, "apsp", "-", "-o", graph, stdin=stream)


@pytest.mark.parametrize(
    ("code", "case"),
    [
        (4, "negative_cycle.csv"),
        (2, "vertex_out_of_range.gr"),
        (2, "sums_past_int32.csv"),
        (3, "too_many_vertices.gr"),
    ],
)
def test_failure_leaves_an_older_output_as_it_was(code, case):
    older = write("out.bin", "older")
    refusal(code, "apsp", CASES / case, "-o", older)
    assert older.read_text() == "older"
    assert files_here() == {"out.bin"}


def test_write_that_fails_halfway_leaves_an_older_output_as_it_was():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    graph, older = write("apart.gr", "p sp 100 0\n"), write("out.npy", "older")
    flags = ["-o", older, "--backend", "cpu"]
    assert "out.npy" in refusal(3, "apsp", graph, *flags, preexec_fn=limit_file_size)
    assert older.read_text() == "older"
    assert files_here() == {"apart.gr", "out.npy"}


def test_a_long_product_keeps_its_diagonal():
    write("a.csv", "0,1\n1,0\n")
    text = run("minplus", "a.csv", "a.csv", "-o", "-", "--output-format", "long")
    assert [row[2] for row in rows_of(text)[1:]] == ["0", "1", "1", "0"]


def test_replacing_a_npy_removes_labels_that_no_longer_belong_to_it(graph):
    run("apsp", graph, "-o", "out.npy")
    np.save("a.npy", np.eye(2))
    run("minplus", "a.npy", "a.npy", "-o", "out.npy")
    assert files_here() == {"chain.csv", "a.npy", "out.npy"}
