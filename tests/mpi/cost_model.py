"""Times runnel-mpi on this machine, and prints the cost model of docs/clusters.md beside that.

The model's rates come from the first two jobs, of one and two ranks. It predicts the others.
"""

import argparse
import math
import os
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))

from launcher import rank, run_ranks
from program import run

ENTRY_BYTES = 4
TRANSPORTS = {"memory": "self,vader", "tcp": "self,tcp"}


@dataclass(frozen=True)
class Machine:
    """What one rank gets."""

    relaxations: float  # a second
    close_seconds: float  # for one pivot tile
    bus: float  # bytes a second, between host and device
    link: float  # bytes a second, from other ranks
    latency: float = 10e-6
    # Where all ranks share one link, only half of them receive in a step of a broadcast.
    is_link_shared: bool = False


@dataclass(frozen=True)
class Cost:
    work: float
    network: float
    chain: float
    first_panels: float

    @property
    def seconds(self) -> float:
        return max(self.work + self.first_panels, self.network, self.chain)


def largest_side(vertices: int, block: int, owners: int) -> int:
    cycles, rest = divmod(vertices, block * owners)
    return cycles * block + min(rest, block)


def predict(machine: Machine, vertices: int, grid: tuple[int, int], block: int) -> Cost:
    rows, columns = (largest_side(vertices, block, owners) for owners in grid)
    rounds = math.ceil(vertices / block)
    hops_down, hops_across = (math.ceil(math.log2(owners)) for owners in grid)
    column_bytes = ENTRY_BYTES * block * rows if hops_across else 0
    row_bytes = ENTRY_BYTES * block * columns if hops_down else 0

    def trip(size: int, hops: int) -> float:
        link = machine.link * (2 if machine.is_link_shared else 1)
        return 2 * size / machine.bus + hops * (machine.latency + size / link)

    row_step = machine.close_seconds + 2 * block**2 * columns / machine.relaxations
    column_step = block**2 * rows / machine.relaxations
    link_bytes = column_bytes * (1 - 1 / grid[1]) + row_bytes * (1 - 1 / grid[0])
    first_panels = max(trip(column_bytes, hops_across), trip(row_bytes, hops_down))
    return Cost(
        work=vertices * rows * columns / machine.relaxations
        + rounds * machine.close_seconds / grid[0]
        + rounds * (column_bytes + row_bytes) / machine.bus,
        network=rounds * link_bytes / machine.link,
        chain=rounds * (column_step + row_step + first_panels),
        first_panels=first_panels,
    )


def calibrate(one: dict[str, Any], two: dict[str, Any]) -> Machine:
    alone, paired = one["ranks"][0], two["ranks"][0]
    return Machine(
        relaxations=one["vertices"] ** 3 / alone["seconds"]["relax"],
        close_seconds=alone["seconds"]["pivot"] / math.ceil(one["vertices"] / one["block"]),
        bus=(paired["bytes_sent"] + paired["bytes_received"]) / paired["seconds"]["copy"],
        link=math.inf,
    )


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*titles: str) -> None:
    print_row(*titles)
    print("|" + "---|" * len(titles))


def measure(options: argparse.Namespace, graph: Path) -> None:
    run("generate", "random", "--size", options.size, "--degree", 16, "-o", graph)
    flags = ["--backend", options.backend, "--precision", "i32", "--block", options.block]
    command = (
        rank(graph, *flags, "--threads", 1) if options.backend == "cpu" else rank(graph, *flags)
    )
    jobs = {("memory", count): run_ranks([command] * count) for count in (1, 2)}
    one = jobs["memory", 1]
    machine = calibrate(one, jobs["memory", 2])
    print(
        f"{one['device']}, {options.backend}, {options.size} vertices, blocks of {options.block}: "
        f"F = {machine.relaxations:.3g}/s, c = {machine.close_seconds * 1e3:.3g} ms, "
        f"U = {machine.bus / 1e9:.3g} GB/s\n"
    )
    print_heading("Ranks", "Transport", "Model", "Measured", "Relax", "Pivot", "Copy", "Wait")
    wanted = [("memory", count) for count in options.ranks] + [("tcp", n) for n in options.tcp]
    for transport, count in wanted:
        job = jobs.get((transport, count)) or run_ranks(
            [command] * count, btl=TRANSPORTS[transport]
        )
        if job["sum"] != one["sum"]:
            sys.exit(f"{count} ranks and one rank found different distances")
        # Here ranks share the cores or the GPUs, and one loopback interface.
        gpus = len({entry["device_uuid"] for entry in job["ranks"]})
        processors = len(os.sched_getaffinity(0)) if options.backend == "cpu" else gpus
        shared = replace(
            machine,
            relaxations=machine.relaxations * min(1, processors / count),
            link=options.loopback * 1e9 / count if transport == "tcp" else math.inf,
            is_link_shared=True,
        )
        model = predict(shared, options.size, tuple(job["grid"]), options.block).seconds
        parts = [
            sum(entry["seconds"][part] for entry in job["ranks"]) / count
            for part in ("relax", "pivot", "copy", "wait")
        ]
        times = (f"{seconds:.3f}" for seconds in (model, job["seconds"]["compute"], *parts))
        print_row(count, transport, *times)


def project() -> None:
    """An H100's measured rate in i32. All else is assumed; see docs/clusters.md."""
    machine = Machine(relaxations=16384**3 / 0.264, close_seconds=1e-3, bus=10e9, link=10e9)
    print_heading("Vertices", "GPUs", "Share", "Work", "Network", "Chain", "Solve", "Write")
    for vertices, side in (200_000, 2), (200_000, 4), (200_000, 16), (10**6, 8), (10**6, 32):
        cost = predict(machine, vertices, (side, side), 512)
        share = ENTRY_BYTES * largest_side(vertices, 512, side) ** 2
        writing = ENTRY_BYTES * vertices**2 / min(side**2 * 1e9, 20e9)
        times = (cost.work, cost.network, cost.chain, cost.seconds, writing)
        print_row(f"{vertices:,}", side**2, f"{share / 1e9:.1f} GB", *(f"{t:.1f}" for t in times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cpu", help="on cpu, each rank has one thread")
    parser.add_argument("--size", type=int, default=6144, help="vertices")
    parser.add_argument("--block", type=int, default=256)
    parser.add_argument(
        "--ranks", type=int, nargs="*", default=[1, 2, 4], help="over shared memory"
    )
    parser.add_argument("--tcp", type=int, nargs="*", default=[], help="ranks over loopback TCP")
    parser.add_argument(
        "--loopback", type=float, default=math.inf, help="its limit in GB/s, if any"
    )
    parser.add_argument("--project", action="store_true", help="print the projections instead")
    options = parser.parse_args()
    if options.project:
        project()
        return
    with tempfile.TemporaryDirectory() as folder:
        measure(options, Path(folder, "graph.bin"))


if __name__ == "__main__":
    main()
