"""The package as a whole: its names, its types, its errors and its devices."""

import ast
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from nanobind.stubgen import StubGen

import runnel
from runnel import _native


def declarations(nodes, prefix=""):
    """The name of each function, with those of its parameters."""
    found = set()
    for node in nodes:
        if isinstance(node, ast.ClassDef):
            found |= declarations(node.body, f"{node.name}.")
        elif isinstance(node, ast.AnnAssign) and prefix:
            found.add((prefix + node.target.id, "self"))
        elif isinstance(node, ast.FunctionDef) and "setter" not in ast.dump(node):
            parameters = node.args.posonlyargs + node.args.args + node.args.kwonlyargs
            found.add((prefix + node.name, *(parameter.arg for parameter in parameters)))
    return found


def test_the_stub_declares_what_the_native_module_has():
    generator = StubGen(_native, include_docstrings=False)
    generator.put(_native)
    package = Path(runnel.__file__).parent
    written = declarations(ast.parse((package / "_native.pyi").read_text()).body)
    assert written == declarations(ast.parse(generator.get()).body)
    assert (package / "py.typed").exists()


@pytest.mark.parametrize("name", runnel.__all__)
def test_a_public_name_is_documented_and_pickles_as_itself(name):
    value = getattr(runnel, name)
    assert value.__doc__
    assert value.__module__ == "runnel"
    assert pickle.loads(pickle.dumps(value)) is value


def test_importing_loads_no_optional_package():
    code = "import sys, runnel; print({'scipy', 'networkx', 'torch'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_devices_are_listed_together_and_by_back_end(backend):
    own = runnel.devices(backend)
    assert [(device.backend, device.index) for device in own] == [
        (backend, index) for index in range(len(own))
    ]
    assert own[0].name
    assert own == [device for device in runnel.devices() if device.backend == backend]


def test_an_unknown_back_end_is_answered_with_the_known_ones():
    with pytest.raises(ValueError, match="'gl-fragment' or 'cpu', not 'metal'"):
        runnel.devices("metal")
