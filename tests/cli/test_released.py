"""The results and reports that release 0.1 wrote open, with the right values."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from program import ROOT, run

RELEASED = ROOT / "tests" / "released" / "0.1"
LABELS = ["Bonn", "Köln", "=Essen", "Mainz"]
DISTANCES = [
    [0, 27.5, 68.5, np.inf],
    [104.25, 0, 41, np.inf],
    [63.25, 90.75, 0, np.inf],
    [90, 117.5, 158.5, 0],
]


@pytest.mark.parametrize("name", ["graph.csv", "matrix.csv", "long.csv", "matrix.npy"])
def test_a_graph_and_its_results_read_as_graphs_with_the_same_distances(name):
    run("apsp", RELEASED / name, "-o", "d.npy")
    np.testing.assert_array_equal(np.load("d.npy"), DISTANCES)
    expected = list("0123") if name == "matrix.npy" else LABELS
    assert Path("d.labels.txt").read_text(encoding="utf-8").split() == expected


@pytest.mark.parametrize("name", ["matrix.csv", "matrix.npy"])
def test_a_result_reads_as_an_operand(name):
    run("minplus", RELEASED / name, RELEASED / name, "-o", "d.npy")
    np.testing.assert_array_equal(np.load("d.npy"), DISTANCES)


def test_labels_read_as_a_list_of_vertices():
    labels = RELEASED / "matrix.labels.txt"
    run("apsp", RELEASED / "graph.csv", "--sources", labels, "--targets", labels, "-o", "d.csv")
    assert Path("d.csv").read_bytes() == (RELEASED / "matrix.csv").read_bytes()


def test_a_bench_report_keeps_its_times():
    stored = json.loads((RELEASED / "bench.json").read_text())["results"]
    run("bench", "--from", RELEASED / "bench.json", "-o", "report.csv")
    rows = list(csv.DictReader(Path("report.csv").read_text().splitlines()))
    assert [(row["case"], row["variant"]) for row in rows] == [
        (result["case"], result["variant"]) for result in stored
    ]
    assert [float(row["median_ms"]) for row in rows] == pytest.approx(
        [result["compute_ms"]["median"] for result in stored], rel=1e-3
    )
