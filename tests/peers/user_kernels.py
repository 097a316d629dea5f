"""Times the example kernels on every back end, beside the hand-written ones in kernels/.

    python tests/peers/user_kernels.py [--side 8192] [--backend cuda] [NAME...]

It prints the table of docs/comparison.md. Every result that is timed has been checked.
"""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import runnel

HAND_WRITTEN = Path(__file__).parent / "kernels"
EXAMPLES = Path(__file__).parents[2] / "assets" / "kernels"
Keywords = dict[str, Any]
COLUMNS = [
    ("cuda", ".kernel"),
    ("cuda", ".cu"),
    ("gl-compute", ".kernel"),
    ("gl-compute", ".comp"),
    ("gl-fragment", ".kernel"),
]


def jobs(side: int) -> dict[str, Callable[[], Keywords]]:
    """By name, a function that gives the keywords of each, for arrays of side x side numbers."""
    rng = np.random.default_rng(1)
    count, half, quarter = side * side, side // 2, side // 4
    bits = int(math.log2(half * half))

    def floats(*shape: int) -> NDArray[np.float32]:
        return rng.random(shape, np.float32)

    def histogram() -> Keywords:
        threads = max(count // 256, 256)
        values = rng.integers(0, 256, count, np.int32)
        return {
            "values": values,
            "shape": {None: threads, "bins": 256},
            "expect": {"bins": np.bincount(values, minlength=256)},
        }

    def fft() -> Keywords:
        signal = floats(half * half, 2) - 0.5
        return {
            "signal": signal,
            "steps": bits,
            "feed": {"spectrum": "signal"},
            "atol": 1e-5 * half,
        }

    def flood() -> Keywords:
        steps = int(math.log2(half))
        return {
            "seeds": floats(half, half),
            "above": 0.9999,
            "known": (-1, -1),
            "steps": steps,
            "feed": {"nearest": "known"},
        }

    return {
        "saxpy": lambda: {"a": 2, "x": floats(count), "y": floats(count)},
        "blur": lambda: {"image": floats(side, side)},
        "matmul": lambda: {"a": floats(half, half), "b": floats(half, half)},
        "histogram": histogram,
        "sum": lambda: {"x": floats(count)},
        "prefix_sum:within,between,add": lambda: {"x": rng.integers(0, 100, half * half, np.int32)},
        "compact:count,place": lambda: {
            "x": floats(half * half) - 0.5,
            "shape": {"kept": half * half, "total": 1},
        },
        "bitonic_sort": lambda: {
            "keys": floats(quarter * quarter),
            "steps": (bits - 2) * (bits - 1) // 2,
            "feed": {"sorted": "keys"},
        },
        "fft": fft,
        "life": lambda: {"board": floats(half, half), "steps": 20, "feed": {"next": "board"}},
        "heat": lambda: {
            "rate": 0.2,
            "now": floats(half, half),
            "steps": 20,
            "feed": {"next": "now"},
        },
        "jump_flood": flood,
    }


def measure(job: str, keywords: Keywords) -> dict[str, Any]:
    """The report of one example and its hand-written rivals."""
    name, _, kernels = job.partition(":")
    kernel = runnel.Kernel.from_file(EXAMPLES / f"{name}.kernel", name=kernels or None)
    rivals = sorted(HAND_WRITTEN.glob(f"{name}.*"))
    return runnel.bench(kernel, *rivals, **keywords)


def row(name: str, report: dict[str, Any]) -> str:
    cells = {}
    for result in report["results"]:
        is_right = result["verified"] and result["checked_rows"] > 0
        time = f"{result['compute_ms']['median']:.3g}" if is_right else f"WRONG: {result['fault']}"
        cells[result["backend"], Path(result["variant"]).suffix] = time
    return " | ".join(["", name, *(cells.get(column, "") for column in COLUMNS), ""]).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--side", type=int, default=8192)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--budget", type=float, default=0.5)
    options = parser.parse_args()
    print("| Example, in ms | " + " | ".join(f"{where} {kind}" for where, kind in COLUMNS) + " |")
    for job, keywords in jobs(options.side).items():
        name = job.partition(":")[0]
        if not options.names or name in options.names:
            given = keywords() | {"backend": options.backend, "budget": options.budget}
            print(row(name, measure(job, given)), flush=True)


if __name__ == "__main__":
    main()
