"""What release 0.1 stored, and files that change while Runnel has them."""

import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import runnel

RELEASED = Path(__file__).resolve().parents[1] / "released" / "0.1"
LABELS = ("Bonn", "Köln", "=Essen", "Mainz")


def test_a_pickle_of_release_0_1_opens():
    graph, distances = pickle.loads((RELEASED / "graph_and_distances.pickle").read_bytes())
    expected = np.load(RELEASED / "matrix.npy")
    assert tuple(graph.labels) == tuple(distances.sources) == tuple(distances.targets) == LABELS
    assert_array_equal(distances.matrix, expected)
    assert_array_equal(runnel.distances(graph).matrix, expected)
    assert distances.path("Mainz", "=Essen") == ["Mainz", "Bonn", "Köln", "=Essen"]
    assert (distances.run.method, distances.run.device.backend) == ("dijkstra", "cpu")


def test_a_matrix_that_is_cut_short_is_an_error():
    np.save("g.npy", 1 - np.eye(300))
    graph = runnel.read_graph("g.npy")
    os.truncate("g.npy", 1000)
    with pytest.raises(runnel.InputError, match=r"g\.npy: the file was cut short"):
        runnel.distances(graph)


def test_faulthandler_still_hears_of_the_programs_own_fault():
    np.save("g.npy", 1 - np.eye(300))
    np.save("own.npy", np.ones(9999))
    code = """
import os, numpy, runnel
graph, own = runnel.read_graph("g.npy"), numpy.load("own.npy", mmap_mode="r")
os.truncate("own.npy", 0)
own.sum()
"""
    done = subprocess.run(
        [sys.executable, "-X", "faulthandler", "-c", code],
        capture_output=True,
        timeout=60,
        check=False,
    )
    assert done.returncode == -signal.SIGBUS
    assert b"Bus error" in done.stderr


def test_a_message_has_no_escape_codes():
    path = Path("a\x1b[2J\x9b.csv")
    path.touch()
    with pytest.raises(runnel.InputError, match=r"a\\x1b\[2J\\x9b\.csv"):
        runnel.read_graph(path)
