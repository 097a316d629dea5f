"""CUDA arrays give the results of host arrays, and stay on the GPU. All but one test need one."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph

import runnel


class Library:
    def __init__(self, name):
        self.name = name
        self.module = pytest.importorskip(name, reason=f"CUDA arrays of {name} need it installed")
        try:
            runnel.devices("cuda")
        except runnel.DeviceError as error:
            pytest.skip(str(error))

    def up(self, array):
        where = {"device": "cuda"} if self.name == "torch" else {}
        return self.module.asarray(np.array(array), **where)

    def down(self, array):
        assert type(array) is type(self.up([0]))
        assert array.__dlpack_device__()[0] == 2
        return array.cpu().numpy() if self.name == "torch" else array.get()


@pytest.fixture(params=["torch", "cupy"])
def gpu(request):
    return Library(request.param)


def weights(random, n, kind, density=0.05):
    values = {
        "small": lambda: random.integers(1, 100, (n, n)).astype(np.uint8),
        "wide": lambda: random.integers(20_000, 1_000_000, (n, n)).astype(np.int32),
        "huge": lambda: random.integers(1, 2**40, (n, n)),
        "float32": lambda: random.uniform(0.1, 9, (n, n)).astype(np.float32),
        "float64": lambda: random.uniform(0.1, 9, (n, n)),
    }[kind]()
    return values * (random.random((n, n)) < density)


def assert_trees(matrix, sources, distances, predecessors, rtol=1e-9):
    """Each predecessor lies on a shortest path, and following them ends at the source."""
    assert predecessors.dtype == np.int32
    for source, distance, before in zip(sources, distances, predecessors, strict=True):
        reached = np.flatnonzero(np.isfinite(distance) & (np.arange(len(matrix)) != source))
        assert_array_equal(np.flatnonzero(before != -9999), reached)
        steps = matrix[before[reached], reached]
        assert (steps != 0).all()
        assert_allclose(distance[before[reached]] + steps, distance[reached], rtol, atol=rtol * 100)
        ancestor = np.where(before < 0, source, before)
        for _ in range(12):
            ancestor = ancestor[ancestor]
        assert (ancestor == source).all()


@pytest.mark.parametrize("tilt", [0, 10**8, 10**13])
def test_decimals_are_added_exactly(gpu, random, tilt):
    n = 131
    height = random.integers(0, tilt + 1, n)
    cents = 15_000_000 + random.integers(0, 3, (n, n)) + height[:, None] - height
    cents = cents * (random.random((n, n)) < 0.04) * (1 - np.eye(n))
    exact = csgraph.floyd_warshall(cents)
    found = runnel.shortest_path(gpu.up(cents / 100), return_predecessors=True)
    distances, predecessors = map(gpu.down, found)
    assert_array_equal(distances, exact / 100)
    assert_trees(cents, range(n), exact, predecessors, rtol=0)
    product = runnel.minplus(gpu.up(cents / 100), gpu.up(cents / 10))
    assert_array_equal(gpu.down(product), (cents[:, :, None] + 10 * cents).min(axis=1) / 100)


@pytest.mark.parametrize("kind", ["small", "wide", "huge", "float32", "float64"])
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("n", [1, 65, 601])
def test_paths_are_scipys(gpu, random, kind, directed, n):
    matrix = weights(random, n, kind, density=3 / n)
    found = runnel.shortest_path(gpu.up(matrix), directed=directed, return_predecessors=True)
    distances, predecessors = map(gpu.down, found)
    assert distances.dtype == np.float64
    expected = csgraph.shortest_path(matrix.astype(float), directed=directed)
    assert_allclose(distances, expected, rtol=1e-12 if "float" in kind else 0)
    edges = np.where(matrix == 0, np.inf, matrix.astype(float))
    assert_trees(
        edges if directed else np.minimum(edges, edges.T), range(n), distances, predecessors
    )


def test_a_long_chain_outgrows_narrow_lanes(gpu):
    matrix = np.diag(np.full(299, 1000), 1)
    assert_array_equal(
        gpu.down(runnel.floyd_warshall(gpu.up(matrix))), csgraph.floyd_warshall(matrix)
    )


@pytest.mark.parametrize("indices", [3, -1, [], [5, 5, -2], [[1, 2], [3, 4]]])
def test_indices_shape_the_result_as_on_the_host(gpu, random, indices):
    matrix = weights(random, 40, "small", 0.1)
    found = runnel.shortest_path(gpu.up(matrix), indices=indices, return_predecessors=True)
    expected = runnel.shortest_path(matrix, indices=indices, return_predecessors=True)
    assert_array_equal(gpu.down(found[0]), expected[0], strict=True)
    assert_array_equal(gpu.down(found[1]) < 0, expected[1] < 0, strict=True)


def test_what_is_no_edge_and_other_options(gpu, random):
    matrix = weights(random, 90, "float64", 0.2)
    matrix[random.random(matrix.shape) < 0.2] = np.nan
    matrix[random.random(matrix.shape) < 0.2] = np.inf
    given = gpu.up(matrix)
    for options in {"unweighted": True}, {"dtype": np.float32}, {"overwrite": True}:
        expected = runnel.shortest_path(matrix.T, **options)
        found = gpu.down(runnel.shortest_path(given.T, **options))
        assert_allclose(found, expected, rtol=1e-5, strict=True)
    assert_array_equal(gpu.down(given), matrix)
    assert gpu.down(runnel.shortest_path(gpu.up(np.zeros((0, 0))))).shape == (0, 0)


@pytest.mark.parametrize("scale", [1, 0.1])
def test_negative_weights_with_cycles_that_sum_to_zero(gpu, random, scale):
    n = 150
    potential = random.permutation(n) * 7
    is_edge = (random.random((n, n)) < 0.05) & ~np.eye(n, dtype=bool)
    whole = (random.integers(0, 3, (n, n)) + potential[:, None] - potential) * is_edge
    found = runnel.shortest_path(gpu.up(whole * scale), return_predecessors=True)
    distances, predecessors = map(gpu.down, found)
    assert_allclose(distances, csgraph.floyd_warshall(whole) * scale, rtol=0, atol=1e-8)
    assert_trees(whole * scale, range(n), distances, predecessors)


@pytest.mark.parametrize(
    ("edges", "directed", "cycle"),
    [
        ({(2, 5): 1, (5, 7): -3.5, (7, 2): 2, (0, 2): 1}, True, [2, 5, 7]),
        ({(4, 4): -1}, True, [4]),
        ({(1, 3): -1}, False, [1, 3]),
    ],
)
def test_a_negative_cycle_is_named(gpu, edges, directed, cycle):
    matrix = np.zeros((9, 9))
    for place, weight in edges.items():
        matrix[place] = weight
    with pytest.raises(runnel.NegativeCycleError) as raised:
        runnel.shortest_path(gpu.up(matrix), directed=directed)
    assert list(raised.value.cycle) == cycle


@pytest.mark.parametrize("scale", [1, 3000, 2**40, 0.37])
@pytest.mark.parametrize("shape", [(1, 1, 1), (67, 600, 131), (5, 0, 3), (0, 4, 3)])
def test_minplus_is_numpys(gpu, random, scale, shape):
    rows, depth, columns = shape
    a, b = (
        np.where(random.random(size) < 0.5, np.inf, random.integers(-50, 50, size) * scale)
        for size in ((rows, depth), (depth, columns))
    )
    expected = (a[:, :, None] + b).min(axis=1, initial=np.inf)
    assert_array_equal(gpu.down(runnel.minplus(gpu.up(a), gpu.up(b))), expected, strict=True)
    assert_array_equal(gpu.down(runnel.minplus(a, gpu.up(b))), expected)


def test_mat4_is_numpys_also_off_alignment(gpu, random):
    floats = random.integers(-9, 9, 1 + 1000 * 16).astype(np.float32)
    a, b = floats[1:].reshape(10, 100, 4, 4), random.integers(-9, 9, (4, 4))
    given = gpu.up(floats)[1:].reshape(a.shape)
    assert_array_equal(gpu.down(runnel.mat4(given, given)), a @ a, strict=True)
    assert_array_equal(gpu.down(runnel.mat4(b, given)), b @ a)
    assert_array_equal(gpu.down(runnel.mat4(given, gpu.up(b), pretransposed=True)), a @ b.T)
    assert gpu.down(runnel.mat4(given[:0], b)).shape == (0, 100, 4, 4)


def descriptors(random, kind, count):
    shape = count, 37
    return {
        "bytes": lambda: random.integers(0, 4, shape).astype(np.uint8),
        "float32": lambda: random.normal(size=shape).astype(np.float32),
        "float64": lambda: random.normal(size=shape),
        "whole": lambda: random.integers(-(2**20), 2**20, shape).astype(np.int32),
        "far": lambda: 1e9 + random.normal(size=shape),
        "vast": lambda: 1e120 * random.normal(size=shape),
    }[kind]()


def assert_as_on_the_host(gpu, query, train, **rules):
    found = runnel.match(gpu.up(query), gpu.up(train), **rules)
    expected = runnel.match(query, train, backend="cpu", **rules)
    assert found.run.device.backend == "cuda"
    assert_array_equal(gpu.down(found.indices), expected.indices, strict=True)
    assert_allclose(gpu.down(found.scores), expected.scores, rtol=1e-9, strict=True)
    assert_array_equal(gpu.down(found.pairs), expected.pairs)
    return expected


@pytest.mark.parametrize("k", [1, 5, 300])
@pytest.mark.parametrize(
    ("kind", "metric"),
    [
        *((kind, "l2") for kind in ["bytes", "float32", "float64", "whole", "far", "vast"]),
        *((kind, "dot") for kind in ["bytes", "float32", "whole", "vast"]),
        *((kind, "cosine") for kind in ["float32", "vast"]),
        ("bytes", "hamming"),
    ],
)
def test_matches_are_the_hosts(gpu, random, kind, metric, k):
    query, train = descriptors(random, kind, 131), descriptors(random, kind, 1009)
    train[500:520] = train[:20]
    query[:20] = train[:20]
    query[20] = 0
    assert_as_on_the_host(gpu, query, train, metric=metric, k=k)


@pytest.mark.parametrize("kind", ["bytes", "float64"])
@pytest.mark.parametrize("counts", [(17_000, 33_000), (0, 5), (5, 0), (5, 2)])
def test_sets_of_several_blocks_and_of_few_rows(gpu, random, kind, counts):
    assert_as_on_the_host(gpu, *(descriptors(random, kind, count) for count in counts), k=3)


@pytest.mark.parametrize(
    "rules",
    [
        {"ratio": 0.8, "k": 2},
        {"cross_check": True},
        {"max_distance": 300, "k": 3},
        {"ratio": 0.8, "cross_check": True},
        {"colmap": True},
    ],
)
def test_rules_keep_what_they_keep_on_the_host(gpu, random, rules):
    rows = random.exponential(size=(700, 128))
    rows[400:600] = rows[:200] + random.exponential(size=(200, 128)) * random.random((200, 1))
    rows = np.round(512 * rows / np.linalg.norm(rows, axis=1, keepdims=True)).clip(0, 255)
    expected = assert_as_on_the_host(gpu, *np.split(rows.astype(np.uint8), [400]), **rules)
    assert 20 < len(expected.pairs) < 400


@pytest.mark.parametrize(("metric", "offset"), [("dot", 2**52), ("cosine", 0)])
def test_whole_numbers_match_exactly_past_float64(gpu, random, metric, offset):
    query, train = (offset + random.integers(0, 9, (count, 3)) for count in (31, 331))
    found = runnel.match(gpu.up(query), gpu.up(train), metric=metric, k=4)
    expected = runnel.match(query, train, metric=metric, k=4, backend="cpu")
    assert_array_equal(gpu.down(found.indices), expected.indices)


def test_matching_follows_its_own_stream_and_no_other():
    torch = Library("torch").module
    rows, other = torch.eye(64, device="cuda"), torch.cuda.Stream()
    runnel.match(rows + 0.5, rows + 0.5)  # Loading a kernel for the first time waits for the GPU.
    rows.flip(0)
    with torch.cuda.stream(other):
        torch.cuda._sleep(2_000_000_000)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(20_000_000)
        found = runnel.match(rows.flip(0) + 0.5, rows + 0.5)
    assert not other.query()
    assert found.indices.flatten().tolist() == list(range(63, -1, -1))


def test_kernels_take_and_give_cuda_arrays(gpu, random):
    move = runnel.Kernel("""
        struct Body { vec3 place; uint tag; };
        kernel void move(uniform float time, in Body body, in mat4 turn, in int i, in float table[],
                         out Body moved, out mat4 scaled) {
          moved.place = body.place * time + (turn * vec4(1, 2, 3, 4)).xyz + table[i % 7];
          moved.tag = body.tag + 1u;
          scaled = turn * time;
        }""")
    place, turn = random.integers(-9, 9, (50, 301, 3)), random.integers(-9, 9, (50, 301, 4, 4))
    table = random.integers(0, 9, 7)

    def call(up):
        return move(up(2.0), {"place": up(place), "tag": 6}, up(turn), runnel.Iterator(), table)

    (moved, scaled), (expected_moved, expected_scaled) = call(gpu.up), call(np.asarray)
    assert_array_equal(gpu.down(scaled), 2 * turn)
    assert_array_equal(gpu.down(scaled), expected_scaled, strict=True)
    for member in "place", "tag":
        assert_array_equal(gpu.down(moved[member]), expected_moved[member], strict=True)


SAXPY = "kernel void saxpy(uniform float a, in float x, in float y, out float r) { r = a * x + y; }"


@pytest.mark.parametrize("count", [0, 1, 255, 1023, 1024, 1025, 100_003])
def test_kernels_read_arrays_of_any_layout(gpu, random, count):
    saxpy = runnel.Kernel(SAXPY)
    swap = runnel.Kernel("kernel void swap(in vec2 x, out vec2 y) { y = x.yx; }")
    values = random.integers(-99, 99, (count + 1, 6)).astype(np.float32)
    given = gpu.up(values)
    for part in np.s_[1:, 0], np.s_[:-1], np.s_[1::2, 1:3], np.s_[:, 2:4], np.s_[:, ::3]:
        x = values[part]
        assert_array_equal(gpu.down(saxpy(2, given[part], given[0, 0])), 2 * x + values[0, 0])
        if x.shape[1:] == (2,):
            assert_array_equal(gpu.down(swap(given[part])), x[:, ::-1])
    assert_array_equal(gpu.down(saxpy(2, given.T, values[:, 0])), 2 * values.T + values[:, 0])
    backwards = gpu.module.flip(given, (0,))
    assert_array_equal(gpu.down(saxpy(2, backwards, given)), 2 * values[::-1] + values)


def test_a_kernel_copies_no_array_that_it_can_read_where_it_lies():
    torch = Library("torch").module
    saxpy = runnel.Kernel(SAXPY)
    x = torch.rand(300, 500, device="cuda", requires_grad=True)
    with torch.profiler.profile() as profile:
        found = saxpy(2, x[1:, 1:], x[:-1, :-1])
    profile.export_chrome_trace("trace.json")
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    on_gpu = [each["name"] for each in events if each.get("cat") in ("kernel", "gpu_memcpy")]
    assert on_gpu == ["saxpy_main"]
    assert torch.equal(found, 2 * x[1:, 1:] + x[:-1, :-1])


def test_a_kernel_follows_the_current_stream_and_no_other(gpu):
    torch = Library("torch").module
    saxpy = runnel.Kernel(SAXPY)
    current, other, reader = (torch.cuda.Stream() for _ in range(3))

    def on(stream):
        if gpu.name == "torch":
            return torch.cuda.stream(stream)
        return gpu.module.cuda.Stream.from_external(stream)

    def results_after(current_cycles, other_cycles):
        with on(current):
            x = gpu.up(np.zeros(1 << 22, np.float32))
        torch.cuda.synchronize()
        for stream, cycles in (other, other_cycles), (current, current_cycles):
            with torch.cuda.stream(stream):
                torch.cuda._sleep(cycles)
        with on(current):
            x += 1
            found = saxpy(2, x, x)
        with on(reader):
            return gpu.down(found)

    results_after(1, 1)  # To load a kernel, CUDA itself may wait for the whole GPU.
    assert (results_after(100_000_000, 2_000_000_000) == 3).all()
    assert not other.query()
    other.synchronize()


def test_reductions_give_cuda_arrays(gpu, random):
    total = runnel.Kernel("reduce int total(int a, int b) { return a + b; }")
    values = random.integers(-99, 99, (37, 5000))
    assert gpu.down(total(gpu.up(values))) == values.sum()
    assert_array_equal(gpu.down(total(gpu.up(values), axis=0)), values.sum(axis=0))
    with pytest.raises(runnel.InputError, match="does not fit int32"):
        total(gpu.up(values + 0.5))


def test_mistakes_are_named(gpu):
    square = gpu.up(np.ones((4, 4)))
    with pytest.raises(runnel.UnsupportedError, match="copy it to the host"):
        runnel.shortest_path(square, backend="cpu")
    with pytest.raises(runnel.InputError, match="on GPU 0"):
        runnel.mat4(square, square, device=3)
    with pytest.raises(ValueError, match="must have shape"):
        runnel.shortest_path(square[:2])
    with pytest.raises(runnel.InputError, match="right matrix holds NaN"):
        runnel.minplus(square, square * np.nan)
    with pytest.raises(runnel.InputError, match=r"train: row 1 .* a NaN or an infinity"):
        runnel.match(square, gpu.up([[0, 0, 0, 0], [0, np.inf, 0, 0]]))
    with pytest.raises(TypeError, match="real numbers"):
        runnel.minplus(square, square * 1j)
    with pytest.raises(MemoryError):
        runnel.shortest_path(square, memory=8)


def test_work_on_the_callers_own_stream_is_waited_for():
    torch = Library("torch").module
    with torch.cuda.stream(torch.cuda.Stream()):
        matrix = torch.zeros((64, 64), device="cuda", requires_grad=True)
        torch.cuda._sleep(200_000_000)
        found = runnel.shortest_path((matrix + 3).to(torch.bfloat16))
        assert_array_equal(found.cpu().numpy(), 3 - 3 * np.eye(64))


def test_no_array_crosses_the_bus(random):
    gpu = Library("torch")
    matrix = weights(random, 2048, "float32")
    matrix[0, 1] = -0.05
    given = gpu.up(matrix)
    double = runnel.Kernel("kernel void twice(in float x, out float y) { y = 2 * x; }")

    def bytes_over_the_bus(work):
        with gpu.module.profiler.profile() as profile:
            work()
        profile.export_chrome_trace("trace.json")
        events = json.loads(Path("trace.json").read_text())["traceEvents"]
        copies = (each for each in events if each.get("cat") == "gpu_memcpy")
        return sum(each["args"]["bytes"] for each in copies if "DtoD" not in each["name"])

    assert (
        bytes_over_the_bus(lambda: runnel.minplus(matrix, matrix, backend="cuda")) > matrix.nbytes
    )
    for work in (
        lambda: runnel.shortest_path(given, return_predecessors=True),
        lambda: runnel.minplus(given, given),
        lambda: runnel.match(given, given, metric="cosine", ratio=0.8, cross_check=True),
        lambda: runnel.mat4(given.reshape(-1, 4, 4), given.reshape(-1, 4, 4)),
        lambda: double(given),
    ):
        assert bytes_over_the_bus(work) < matrix.nbytes / 25


def test_another_librarys_cuda_array_is_refused():
    class Foreign:
        def __dlpack_device__(self):
            return 2, 0

    with pytest.raises(TypeError, match=r"not Foreign; torch\.from_dlpack"):
        runnel.minplus(Foreign(), Foreign())


def test_the_manuals_example_runs():
    Library("torch")
    page = (Path(__file__).parents[2] / "docs/python-gpu.md").read_text()
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    expected = csgraph.shortest_path(names["weights"].cpu().numpy(), directed=False, indices=7)
    assert_allclose(names["geodesic"][7].cpu().numpy(), expected, rtol=1e-5)
