"""Runs docs/tutorial.md and the commands at the top of each example kernel."""

import os
import re
import subprocess
from itertools import takewhile
from pathlib import Path

import pytest
from program import BINARY, ROOT

PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
KERNELS = sorted((ROOT / "assets" / "kernels").glob("*.kernel"))
PROGRAMS = sorted((ROOT / "assets" / "examples").glob("*.cpp"))


@pytest.fixture(autouse=True)
def _as_in_the_repository(_in_an_empty_folder):
    Path("assets").symlink_to(ROOT / "assets")


def blocks(*languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)
    return [text for language, text in found if language in languages]


def shell(command):
    """Runs with the programs under test first on the path, and stderr mixed into stdout."""
    return subprocess.run(
        ["bash", "-c", command],
        env=os.environ | {"PATH": f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        check=False,
    )


def same_on_any_machine(output):
    names_a_device = re.compile("Back end|cuda: |gl-compute: ").match
    return list(takewhile(lambda line: not names_a_device(line), output.splitlines()))


def without_opening_command(kernel):
    return kernel.read_text(encoding="utf-8").split("//\n", 1)[1]


def test_the_commands_print_what_the_page_says():
    steps = re.split(r"^\$ ", "".join(blocks("console")), flags=re.MULTILINE)[1:]
    assert steps
    for step in steps:
        command, shown = step.split("\n", 1)
        done = shell(command)
        assert same_on_any_machine(done.stdout) == same_on_any_machine(shown), command
        assert done.returncode == (2 if shown.startswith("runnel: ") else 0), command


def test_the_kernels_on_the_page_are_the_example_files():
    shown = set(blocks("glsl"))
    assert shown
    shader = "#version 430\n" + without_opening_command(ROOT / "assets" / "kernels" / "blur.comp")
    assert shown <= {shader, *map(without_opening_command, KERNELS)}


def test_the_programs_on_the_page_are_the_ones_that_are_built():
    assert set(blocks("cpp")) == {program.read_text(encoding="utf-8") for program in PROGRAMS}
    assert all(f"$ example-{program.stem}\n" in PAGE for program in PROGRAMS)


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.stem)
def test_an_example_runs_as_its_opening_says(kernel):
    commands = re.findall(r"^// (runnel .*)", kernel.read_text(encoding="utf-8"), re.MULTILINE)
    assert commands[-1].startswith(f"runnel kernel assets/kernels/{kernel.name} ")
    done = shell(" && ".join(commands))
    assert done.returncode == 0, done.stdout
