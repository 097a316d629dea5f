"""./run, on a stand-in project that builds in a moment and with stand-ins for apt."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from program import ROOT

pytestmark = pytest.mark.skipif(
    not (shutil.which("cmake") and shutil.which("ninja")), reason="needs CMake and Ninja"
)

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(stand_in NONE)
file(GLOB scripts CONFIGURE_DEPENDS *.sh)
add_custom_command(OUTPUT runnel DEPENDS program.sh
  COMMAND cp ${PROJECT_SOURCE_DIR}/program.sh runnel
  COMMAND echo built >> builds.log)
add_custom_target(runnel-cli ALL DEPENDS runnel)
add_custom_command(OUTPUT library COMMAND touch library)
add_custom_target(runnel_shared ALL DEPENDS library)
option(RUNNEL_BUILD_GUI "" ON)
if(RUNNEL_BUILD_GUI)
  add_custom_command(OUTPUT app COMMAND touch app)
  add_custom_target(runnel-gui ALL DEPENDS app)
endif()
"""

CLASHING_PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(stand_in CXX)
add_library(runnel-cli app/first.cpp app/second.cpp)
include(cmake/unity.cmake)
runnel_unity(runnel-cli)
"""


def write_script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/bash\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    folder = tmp_path / "a checkout"
    (folder / "cmake").mkdir(parents=True)
    for name in ("run", "CMakePresets.json", "cmake/setup.sh"):
        shutil.copy(ROOT / name, folder / name)
    (folder / "CMakeLists.txt").write_text(PROJECT)
    write_script(folder / "program.sh", 'echo "$PWD: $1: $(cat)"; exit 4')

    # Every package is installed but libhwy-dev, until apt-get has been asked for it.
    tools, log = tmp_path / "tools", tmp_path / "apt.log"
    write_script(tools / "sudo", 'exec "$@"')
    write_script(tools / "apt-get", f'echo "$@" | tee -a "{log}"; cat >/dev/null')
    is_missing = f'[[ $name == libhwy-dev && ! -e "{log}" ]]'
    write_script(
        tools / "dpkg-query",
        f'echo "$@" >"{tmp_path}/asked.log"\n'
        f'for name; do {is_missing} || echo -n "installed:$name "; done',
    )
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{os.environ['PATH']}")
    return folder


def start(checkout):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([checkout / "run", "two words"], text=True, **pipes)


def chatter_of(process):
    stdout, stderr = process.communicate("typed")
    assert (process.returncode, stdout) == (4, f"{Path.cwd()}: two words: typed\n"), stderr
    return stderr


def test_installs_what_is_missing_then_is_silent(checkout):
    assert "Installing with apt: libhwy-dev\n" in chatter_of(start(checkout))
    assert chatter_of(start(checkout)) == ""


def test_two_runs_at_once_install_and_build_once(checkout):
    for process in [start(checkout), start(checkout)]:
        chatter_of(process)
    assert Path("apt.log").read_text().count("libhwy-dev") == 1
    assert (checkout / "build" / "builds.log").read_text() == "built\n"


@pytest.mark.parametrize("arguments", [[], ["gui", "roads.gr"], ["--version"]])
def test_builds_only_what_its_arguments_need(checkout, arguments):
    def built():
        names = {name for name in ("app", "library") if (checkout / "build" / name).exists()}
        return "libimgui-dev" in Path("asked.log").read_text(), names

    chatter_of(start(checkout))
    assert built() == (False, set())
    subprocess.run([checkout / "run", *arguments], input=b"", capture_output=True, check=False)
    assert built() == (True, {"app", "library"} if "--version" in arguments else {"app"})
    assert chatter_of(start(checkout)) == ""


def test_rebuilds_when_stale(checkout):
    chatter_of(start(checkout))
    write_script(checkout / "program.sh", "echo changed")
    assert start(checkout).communicate("")[0] == "changed\n"


def test_checkout_can_be_moved(checkout):
    chatter_of(start(checkout))
    moved = checkout.rename(checkout.with_name("moved"))
    write_script(moved / "program.sh", "echo moved")
    assert start(moved).communicate("")[0] == "moved\n"


def test_failed_build_does_not_run_the_older_program(checkout):
    chatter_of(start(checkout))
    (checkout / "program.sh").unlink()
    process = start(checkout)
    assert process.communicate("")[0] == ""
    assert process.returncode not in (0, 4)


def test_clash_in_a_unity_build_says_what_to_do(checkout):
    shutil.copy(ROOT / "cmake/unity.cmake", checkout / "cmake")
    (checkout / "CMakeLists.txt").write_text(CLASHING_PROJECT)
    (checkout / "app").mkdir()
    for name in ("first", "second"):
        (checkout / "app" / f"{name}.cpp").write_text("static int limit = 1;\n")
    process = start(checkout)
    stderr = process.communicate("")[1]
    assert process.returncode == 1
    assert all(part in stderr for part in ("first.cpp", "second.cpp", "rename one")), stderr
