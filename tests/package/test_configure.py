"""Runnel as part of another project, and the choice of GPUs to compile for."""

import json
import os
from pathlib import Path

import pytest
from cmake_project import configure_consumer, output_of
from program import ROOT


@pytest.mark.parametrize(("way", "cuda"), [("add_subdirectory", "AUTO"), ("FetchContent", "OFF")])
def test_a_parent_gets_the_library_alone_and_keeps_its_settings(way, cuda, tmp_path):
    api = tmp_path / ".cmake/api/v1"
    (api / "query").mkdir(parents=True)
    (api / "query/codemodel-v2").touch()
    hidden = ("CLI11", "GTest", "Python", "glfw3", "nanobind", "rapidcheck")
    without = {f"CMAKE_DISABLE_FIND_PACKAGE_{name}": "ON" for name in hidden}
    configure_consumer(tmp_path, WAY=way, CHECKOUT=ROOT, RUNNEL_CUDA=cuda, **without)

    replies = (api / "reply").glob("target-*.json")
    targets = {target["name"]: target for target in map(json.loads, map(Path.read_text, replies))}
    assert targets.keys() - {"runnel_cuda"} == {"consumer", "runnel"}
    assert targets["consumer"]["link"]["language"] == "CXX"
    (sources,) = targets["consumer"]["compileGroups"]
    assert [flag["fragment"] for flag in sources["compileCommandFragments"]] == ["-std=gnu++20"]
    assert "defines" not in sources

    assert "CMAKE_BUILD_TYPE:STRING=\n" in Path("CMakeCache.txt").read_text()
    for name in ("compile_commands.json", "CPackConfig.cmake", "CTestTestfile.cmake"):
        assert not Path(name).exists()
    output_of("cmake", "--install", tmp_path, "--prefix", "prefix")
    assert not Path("prefix").exists()


UP_TO_HOPPER = "sm_75 sm_80 sm_86 sm_89 sm_90"
FROM_PASCAL = f"sm_61 sm_70 {UP_TO_HOPPER}"
UP_TO_BLACKWELL = f"{UP_TO_HOPPER} sm_100 sm_103 sm_120"


@pytest.mark.parametrize(
    ("choice", "toolkit", "nvidia_smi", "expected"),
    [
        ("auto", UP_TO_BLACKWELL, "echo 8.6; echo 12.0; echo 8.6", "86;120"),
        ("auto", UP_TO_HOPPER, "echo 12.0", "75-virtual;90"),
        ("auto", UP_TO_HOPPER, "echo error 80; exit 9", "75-virtual;90"),
        ("auto", UP_TO_HOPPER, "true", "75-virtual;90"),
        ("distribution", UP_TO_HOPPER, "echo 8.6", "75-real;80-real;86-real;89-real;90"),
        (
            "distribution",
            UP_TO_BLACKWELL,
            "exit 9",
            "75-real;80-real;86-real;89-real;90;100-real;120-real",
        ),
        ("auto", FROM_PASCAL, "echo 6.1; echo 8.6", "86"),
        ("auto", FROM_PASCAL, "echo 7.0", ""),
        ("native", UP_TO_HOPPER, "echo 6.1", ""),
        ("61-real;75;120", FROM_PASCAL, "exit 9", "75;120"),
        ("80;89-real", UP_TO_HOPPER, "echo 8.6", "80;89-real"),
    ],
)
def test_architectures(choice, toolkit, nvidia_smi, expected, tmp_path, monkeypatch):
    for name, script in {"nvcc": f"echo {toolkit}", "nvidia-smi": nvidia_smi}.items():
        Path(name).write_text(f"#!/bin/sh\n{script}\n")
        Path(name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    Path("choose.cmake").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        include("{ROOT}/cmake/cuda_architectures.cmake")
        runnel_cuda_architectures("{choice}" nvcc architectures)
        message(STATUS "${{architectures}}")""")
    assert output_of("cmake", "-P", "choose.cmake") == f"-- {expected}\n"


def test_a_gpu_older_than_turing_leaves_cuda_out_and_says_so(backends, tmp_path, monkeypatch):
    if "without the CUDA toolkit" in (backends["cuda"]["reason"] or ""):
        pytest.skip("this machine builds without CUDA anyway")
    Path("nvidia-smi").write_text("#!/bin/sh\necho 6.1\n")
    Path("nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("CUDAARCHS", raising=False)
    said = output_of("cmake", "-S", ROOT, "-B", "build", "-G", "Ninja", "-DRUNNEL_BUILD_APP=OFF")
    assert "older than Turing: building without the cuda back end" in said
    assert "runnel_cuda" not in Path("build/build.ninja").read_text()
