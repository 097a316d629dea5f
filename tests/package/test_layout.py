"""The folders of the source depend on each other in one direction, and the front ends see only
the headers that are public or declared."""

import json
import re
import shlex
import subprocess
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest
from program import BINARY, ROOT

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


def compile_with_flags_of(target, header):
    commands = BINARY.with_name("compile_commands.json")
    entries = json.loads(commands.read_text()) if commands.exists() else []
    command = next((e["command"] for e in entries if f"/{target}.dir/" in e["command"]), None)
    if command is None:
        pytest.skip(f"{BINARY.parent} is no build folder with {target} in it")
    words = shlex.split(command)
    return subprocess.run(
        [*words[: words.index("-o")], "-xc++", "-M", "-"],
        input=f'#include "{header}"\n',
        cwd=BINARY.parent,
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.parametrize(
    ("target", "declared", "undeclared"),
    [
        ("runnel_common", "io/bytes/text.hpp", "core/device.hpp"),
        ("runnel_commands", "measure/bench/bench.hpp", "paths/playback.hpp"),
        ("runnel-python", "runnel/runnel.hpp", "core/engine.hpp"),
        ("runnel-gui", "paths/playback.hpp", "core/engine.hpp"),
        ("runnel-mpi", "paths/tiles/schedule.hpp", "gl/core/context.hpp"),
    ],
)
def test_a_front_end_cannot_include_what_is_not_declared(target, declared, undeclared):
    assert (LIBRARY / undeclared).exists()
    assert compile_with_flags_of(target, declared).stderr == ""
    refusal = compile_with_flags_of(target, undeclared)
    assert refusal.returncode != 0
    assert undeclared in refusal.stderr
