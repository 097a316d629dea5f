"""Products of 4x4 matrices beside torch.bmm, both on an NVIDIA GPU with their data there."""

import statistics

import numpy as np
from contest import Case, Contest, Timings, UnavailableError

STREAM_SIDE = 2048
# Each side may be off by four roundings of a sum of four terms, none of them above 1.
TOLERANCE = 2 * 4 * 4 * 2.0**-24


def mat4_products(contest: Contest) -> Timings:
    import torch

    cuda = contest.runnel("devices", backend="cuda")["backends"][0]
    if not cuda["available"]:
        raise UnavailableError(f"Runnel has no cuda device: {cuda['reason']}")
    if not torch.cuda.is_available():
        raise UnavailableError("torch has no CUDA device")

    side = max(1, round(STREAM_SIDE * contest.scale))
    factors = 2 * np.random.default_rng(1).random((2, side * side, 4, 4), np.float32) - 1
    torch.set_float32_matmul_precision("highest")
    left, right = (torch.from_numpy(factor).cuda() for factor in factors)
    products = torch.empty_like(left)

    def seconds_of_one_run() -> float:
        """Times the second of two passes, as `runnel bench` does."""
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.bmm(left, right, out=products)
        start.record()
        torch.bmm(left, right, out=products)
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1000

    peer_seconds = statistics.median(seconds_of_one_run() for _ in range(contest.runs))
    bench = contest.runnel("bench", "--case", f"mat4-{side}", "--variant", "tuned", backend="cuda")

    a, b, c = (contest.folder / f"{name}.npy" for name in "abc")
    np.save(a, factors[0])
    np.save(b, factors[1])
    contest.runnel("mat4", a, b, "-o", c, backend="cuda")
    return Timings(
        work=f"bmm on {side} x {side} pairs of 4x4 matrices, on {cuda['devices'][0]['name']}",
        peer_seconds=peer_seconds,
        runnel_seconds=bench["results"][0]["compute_ms"]["median"] / 1000,
        agree=bool(np.abs(np.load(c) - products.cpu().numpy()).max() <= TOLERANCE),
    )


CASES = [Case("torch-bmm", "torch", mat4_products)]
