"""Runnel as NetworkX's back end, under NetworkX's own tests."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from program import ROOT

import runnel

MODULES = [
    "centrality.tests.test_betweenness_centrality",
    "centrality.tests.test_closeness_centrality",
    "centrality.tests.test_harmonic_centrality",
    "shortest_paths.tests.test_dense",
    "shortest_paths.tests.test_dense_numpy",
    "shortest_paths.tests.test_generic",
    "shortest_paths.tests.test_unweighted",
    "shortest_paths.tests.test_weighted",
    "tests.test_distance_measures",
    "tests.test_efficiency",
    "tests.test_wiener",
]


@pytest.fixture
def python():
    """Runs Python where the package's entry point is registered, installed or not."""
    environment = dict(os.environ)
    if not list(Path(runnel.__file__).parents[1].glob("runnel-*.dist-info")):
        groups = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
        folder = Path("runnel-0.dist-info")
        folder.mkdir()
        (folder / "METADATA").write_text("Name: runnel\nVersion: 0\n")
        target = groups["networkx.backends"]["runnel"]
        (folder / "entry_points.txt").write_text(f"[networkx.backends]\nrunnel = {target}\n")

    def run(*words, **variables):
        done = subprocess.run(
            [sys.executable, *words], env=environment | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_networkx_passes_its_own_tests(python):
    modules = [f"networkx.algorithms.{name}" for name in MODULES]
    flags = "-q", "-p", "no:cacheprovider", "--log-file=calls.log", "--log-level=DEBUG", "--pyargs"
    python(
        "-m",
        "pytest",
        *flags,
        *modules,
        NETWORKX_TEST_BACKEND="runnel",
        NETWORKX_FALLBACK_TO_NX="True",
    )
    calls = Path("calls.log").read_text()
    for name in ("betweenness_centrality", "closeness_centrality", "diameter", "floyd_warshall"):
        assert f"Using backend 'runnel' for call to '{name}'" in calls


def test_decimals_tie_and_what_cannot_be_done_is_declined(python):
    script = """if True:
        import networkx as nx, pytest
        graph = nx.Graph()
        graph.add_weighted_edges_from([("a", "b", 0.1), ("b", "c", 0.2), ("a", "c", 0.3)])
        for backend in ("networkx", "runnel"):
            print(nx.betweenness_centrality(graph, None, False, "weight", backend=backend)["b"])
        with pytest.raises(NotImplementedError):
            nx.betweenness_centrality(graph, k=2, backend="runnel")
    """
    assert python("-c", script).split() == ["0.0", "0.5"]
