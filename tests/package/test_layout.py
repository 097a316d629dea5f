"""The folders of the source depend on each other in one direction."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

from program import ROOT

LIBRARY = ROOT / "gpgpu"
APP = ROOT / "app"


def folders_included():
    included = defaultdict(set)
    for source in (*LIBRARY.rglob("*.[ch]pp"), *APP.rglob("*.[ch]pp")):
        for name in re.findall(r'^#include "(.*)"', source.read_text(), re.MULTILINE):
            for header in (LIBRARY / name, APP / name):
                if header.exists() and header.parent != source.parent:
                    included[source.parent].add(header.parent)
    return included


def test_no_folders_include_each_other_and_the_core_includes_none():
    included = folders_included()
    TopologicalSorter(included).prepare()  # A CycleError lists the folders.
    assert LIBRARY / "core" in included[LIBRARY / "paths/tiles"]
    assert not included[LIBRARY / "core"]
