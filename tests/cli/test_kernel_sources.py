"""A user's own compute shaders and CUDA kernels, the source that --emit gives, and pictures."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import ROOT, refusal, run, run_json, write

KERNELS = ROOT / "assets" / "kernels"

STEP = {
    "step.comp": """#version 430
layout(local_size_x = 4) in;
struct Body { vec3 position; int hits; };
layout(std140) uniform Settings { int step_number; vec3 shift; };
layout(std430, binding = 5) readonly buffer Before { Body before[]; };
layout(std430) buffer After { Body after[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= before.length()) return;
  after[i] = Body(before[i].position + shift, before[i].hits + step_number);
}
""",
    "step.cu": """#include <cstdio>
#include <cuda_runtime.h>
struct Body { float3 position; int hits; };
__constant__ float3 shift;
__global__ void step(const Body* before, Body* after, int before_count, int step_number) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= before_count) return;
  const float3 p = before[i].position;
  after[i] = {{p.x + shift.x, p.y + shift.y, p.z + shift.z}, before[i].hits + step_number};
}
int main() { std::printf("Host code is left out."); }
""",
}
BODIES = "shift=1,2,3 before.position=p.npy before.hits=1,2,3,4,5 --shape after=5"

on_each_source = pytest.mark.parametrize("backend", ["cuda", "gl-compute"], indirect=True)


@pytest.fixture
def source(backend):
    np.save("p.npy", np.arange(15).reshape(5, 3))
    name = "step.cu" if backend == "cuda" else "step.comp"
    return write(name, STEP[name])


def values(summary):
    return {name: output["values"] for name, output in summary["outputs"].items()}


@on_each_source
@pytest.mark.parametrize("launch", ["--shape 5", "--groups 2 --block 4"])
def test_structs_and_constants_are_bound_by_name_and_fed_back(backend, source, launch):
    flags = f"{BODIES} {launch} --steps 3 --feed after=before"
    summary = run_json("kernel", source, *flags.split())
    assert summary["backend"] == backend
    assert values(summary) == {
        "after.position": [i + 3 * (i % 3 + 1) for i in range(15)],
        "after.hits": [4, 5, 6, 7, 8],
    }


@on_each_source
def test_a_source_saved_on_windows_runs_the_same(source):
    arguments = ("kernel", source, *BODIES.split(), "--shape", 5)
    clean = values(run_json(*arguments))
    for encoding in ("utf-8-sig", "utf-16"):
        source.write_text(STEP[source.name] + "// Größe\n", encoding=encoding, newline="\r\n")
        assert values(run_json(*arguments)) == clean


@on_each_source
def test_a_mistake_names_the_line_and_the_back_end(backend, source):
    lines = STEP[source.name].splitlines()
    lines.insert(-2, "  missing = 1;")
    source.write_text("\n".join(lines))
    message = refusal(2, "kernel", source, *BODIES.split(), "--shape", 5)
    assert f"{source}:{len(lines) - 2}: {backend} refused" in message
    assert "missing" in message


@on_each_source
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (BODIES, "say how many groups"),
        (f"{BODIES} --groups 1,70000 --block 4", "65535 groups along y, and this launch has 70000"),
        (f"{BODIES} --shape 5 --backend cpu", "runs only on"),
        (f"{BODIES} --shape 5 speed=1", "no input 'speed'"),
        (BODIES.replace("shift=1,2,3", "--shape 5"), "nothing is bound to 'shift'"),
    ],
)
def test_a_bad_launch_is_refused(source, flags, message):
    assert message in refusal(2, "kernel", source, *flags.split())


@on_each_source
def test_shared_memory_past_the_limit_is_refused_with_both_figures(backend):
    text = "group(8) kernel void f(out int y) {\n shared int a[60000];\n y = a[index(0)]; }"
    message = refusal(2, "kernel", write("k.kernel", text), "--shape", 8, "--backend", backend)
    assert all(part in message for part in ("k.kernel:", backend, "240000", "allows"))


@on_each_source
@pytest.mark.parametrize("example", ["blur", "matmul"])
def test_emitted_source_has_the_users_words_and_runs_as_it_stands(backend, example):
    kernel = KERNELS / f"{example}.kernel"
    text = run("kernel", kernel, "--emit", backend)
    assert ("Gather indices are clamped" if example == "blur" else "Both tiles are whole") in text
    assert ("smoothed(float before" if example == "blur" else "a_tile[") in text
    emitted = write("emitted.cu" if backend == "cuda" else "emitted.comp", text)
    np.save("x.npy", np.random.default_rng(1).integers(0, 99, (150, 150)))
    inputs = ["image=x.npy"] if example == "blur" else ["a=x.npy", "b=x.npy"]
    report = run_json("verify", kernel, emitted, *inputs, "--backend", backend)
    assert (report["passed"], report["failed"]) == (2, 0)


def test_a_shader_sees_true_lengths_its_own_defaults_and_blocks_with_like_members():
    text = """#version 430
      layout(local_size_x = 1) in;
      layout(std430) readonly buffer A { float data[]; } a;
      layout(std430) buffer B { float data[]; } b;
      uniform float gain = 2.5;
      void main() { b.data[0] = gain * a.data.length(); }"""
    arguments = ("kernel", write("k.comp", text), "a_data=7,7,7", "b_data=0", "--groups", 1)
    assert run(*arguments, "--quiet") == "b_data = 7.5\n"
    assert run(*arguments, "gain=1", "--quiet") == "b_data = 3\n"


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        ("(in float x, in float y, out float r) { r = x + y * index(0); }", "x=x.npy y=2"),
        ("(in int x[][], out int r[]) { atomicAdd(r[x[index(0)][0]], 1); }", "x.npy --shape r=9"),
    ],
)
def test_emitted_source_follows_the_inputs(text, inputs):
    np.save("x.npy", np.arange(6).reshape(2, 3))
    arguments = (write("k.kernel", "kernel void k" + text), *inputs.split())
    write("k.comp", run("kernel", *arguments, "--emit", "gl-compute"))
    assert run_json("verify", *arguments, "k.comp", "--backend", "gl-compute")["passed"] == 2


@pytest.mark.parametrize(
    ("target", "file", "command"),
    [
        ("cuda", "k.cu", "nvcc --ptx -std=c++20"),
        ("gl-compute", "k.comp", "glslangValidator"),
        ("gl-fragment", "k.frag", "glslangValidator"),
    ],
)
def test_emitted_source_compiles_elsewhere(target, file, command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command} is not installed")
    write(file, run("kernel", KERNELS / "nbody.kernel", "--emit", target))
    done = subprocess.run([*command.split(), file], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("element", "channels"), [("float", ()), ("vec3", (3,)), ("vec4", (4,))])
def test_a_picture_goes_out_and_comes_back(element, channels):
    levels = np.random.default_rng(2).integers(0, 256, (7, 11, *channels))
    np.save("x.npy", levels / 255)
    write("k.kernel", f"kernel void copy(in {element} x, out {element} y) {{ y = x; }}")
    run("kernel", "k.kernel", "x.npy", "-o", "x.png")
    assert Path("x.png").read_bytes()[16:24] == bytes([0, 0, 0, 11, 0, 0, 0, 7])
    run("kernel", "k.kernel", "x.png", "-o", "y.npy")
    np.testing.assert_allclose(np.load("y.npy"), levels / 255, rtol=0, atol=1e-7)


def test_what_is_no_picture_is_refused():
    saxpy = ("kernel", KERNELS / "saxpy.kernel", "a=1", "y=0")
    assert "r.png" in refusal(2, *saxpy, "x=1,2,3", "-o", "r.png")
    write("x.png", "not a picture")
    assert "x.png" in refusal(2, *saxpy, "x=x.png")
