"""The examples in assets/kernels against plain loops, on each back end that can run them."""

from itertools import product

import numpy as np
import pytest
from program import ROOT, refusal, run

KERNELS = ROOT / "assets" / "kernels"

with_groups = pytest.mark.parametrize("backend", ["cuda", "gl-compute"], indirect=True)


@pytest.fixture
def random():
    return np.random.default_rng(17)


def outputs_of(file, backend, names, flags="", **arrays):
    for name, array in arrays.items():
        np.save(name, array)
    words = [f"{name}={name}.npy" for name in arrays]
    words += [word for name in names.split() for word in ("-o", f"{name}={name}.out.npy")]
    run("kernel", KERNELS / file, *words, *flags.split(), "--backend", backend)
    outputs = [np.load(f"{name}.out.npy") for name in names.split()]
    return outputs if len(outputs) > 1 else outputs[0]


@with_groups
@pytest.mark.parametrize(("rows", "depth", "columns"), [(1, 1, 1), (17, 47, 31)])
def test_matmul(backend, random, rows, depth, columns):
    a, b = random.integers(-9, 10, (rows, depth)), random.integers(-9, 10, (depth, columns))
    c = outputs_of("matmul.kernel", backend, "c", f"--shape {rows},{columns}", a=a, b=b)
    assert c.tolist() == [
        [sum(a[i, k] * b[k, j] for k in range(depth)) for j in range(columns)] for i in range(rows)
    ]


@with_groups
@pytest.mark.parametrize("threads", ["", "--shape 300"])
def test_histogram(backend, random, threads):
    values = random.integers(-20, 300, 5003)
    flags = f"--shape bins=200 {threads}"
    bins = outputs_of("histogram.kernel", backend, "bins", flags, values=values)
    assert bins.tolist() == [values.tolist().count(level) for level in range(200)]


@with_groups
@pytest.mark.parametrize("count", [1, 256 * 256 + 257])
def test_prefix_sum(backend, random, count):
    x = random.integers(-50, 100, count)
    sums = outputs_of("prefix_sum.kernel", backend, "sums", "--kernel within,between,add", x=x)
    total = 0
    assert sums.tolist() == [total := total + value for value in x.tolist()]


@with_groups
def test_compaction(backend, random):
    x = random.uniform(-1, 1, 3001).astype(np.float32)
    x[-1] = 0.5  # The threads past the edge see it too.
    flags = "--kernel count,place --shape kept=3001 --shape total=1"
    kept, total = outputs_of("compact.kernel", backend, "kept total", flags, x=x)
    positive = [value for value in x if value > 0]
    assert total.tolist() == [len(positive)]
    assert kept.tolist() == positive + [0] * (3001 - len(positive))


def test_bitonic_sort(backend, random):
    keys = random.integers(-99, 99, 251)
    flags = "--steps 36 --feed sorted=keys"
    result = outputs_of("bitonic_sort.kernel", backend, "sorted", flags, keys=keys)
    assert result.tolist() == sorted(keys)


def test_fft(backend, random):
    signal = random.uniform(-1, 1, (64, 2))
    flags = "--steps 6 --feed spectrum=signal"
    spectrum = outputs_of("fft.kernel", backend, "spectrum", flags, signal=signal)
    expected = [
        sum(complex(*signal[n]) * np.exp(-2j * np.pi * k * n / 64) for n in range(64))
        for k in range(64)
    ]
    np.testing.assert_allclose(spectrum @ [1, 1j], expected, rtol=0, atol=1e-4)


def test_life(backend, random):
    board = random.integers(0, 2, (13, 19))
    result = outputs_of("life.kernel", backend, "next", "--steps 5 --feed next=board", board=board)
    for _ in range(5):
        before = board.copy()
        for y, x in np.ndindex(board.shape):
            cells = [before[(y + i) % 13, (x + j) % 19] for i, j in product((-1, 0, 1), repeat=2)]
            neighbours = sum(cells) - before[y, x]
            board[y, x] = neighbours == 3 or (neighbours == 2 and before[y, x])
    assert board.any()
    assert result.tolist() == board.tolist()


def test_heat_flow(backend, random):
    plate = random.uniform(0, 1, (11, 17))
    flags = "rate=0.2 --steps 8 --feed next=now"
    result = outputs_of("heat.kernel", backend, "next", flags, now=plate)
    for _ in range(8):
        before = plate.copy()
        for (y, x), (i, j) in product(np.ndindex(11, 17), [(0, 1), (1, 0), (0, -1), (-1, 0)]):
            if 0 <= y + i < 11 and 0 <= x + j < 17:
                plate[y, x] += 0.2 * (before[y + i, x + j] - before[y, x])
    np.testing.assert_allclose(result, plate, rtol=0, atol=1e-6)


def test_jump_flooding(backend, random):
    seeds = random.uniform(0, 1, (29, 43))
    flags = "above=0.99 known=-1,-1 --steps 8 --feed nearest=known"
    away = outputs_of("jump_flood.kernel", backend, "away", flags, seeds=seeds)
    places = np.argwhere(seeds > 0.99)
    expected = [
        [min(np.hypot(y - i, x - j) for i, j in places) for x in range(43)] for y in range(29)
    ]
    np.testing.assert_allclose(away, expected, rtol=1e-6)


def test_a_sum_of_blocks(backend, random):
    x = random.integers(-9, 10, (6, 35))
    sums = outputs_of("sum.kernel", backend, "sum", "--shape 2,5", x=x)
    assert sums.tolist() == [
        [x[i : i + 3, j : j + 7].sum() for j in range(0, 35, 7)] for i in (0, 3)
    ]


@with_groups
def test_the_hand_written_blur(backend, random):
    image = 16 * random.integers(0, 99, (19, 37))
    file = "blur.cu" if backend == "cuda" else "blur.comp"
    result = outputs_of(file, backend, "result", "--shape 19,37 --shape result=19,37", image=image)
    padded, expected = np.pad(image, 1, mode="edge"), np.zeros((19, 37))
    for (i, down), (j, across) in product(enumerate((1, 2, 1)), repeat=2):
        expected += down * across * padded[i : i + 19, j : j + 37] / 16
    assert result.tolist() == expected.tolist()


@pytest.mark.parametrize("backend", ["gl-fragment", "cpu"], indirect=True)
def test_a_back_end_without_barriers_declines(backend):
    arguments = ("values=1,2", "--shape", "bins=4", "--backend", backend)
    message = refusal(2, "kernel", KERNELS / "histogram.kernel", *arguments)
    assert "histogram.kernel:" in message
    assert backend in message
