"""Starts runnel-mpi on this machine alone, over shared memory or the loopback interface."""

import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from program import BINARY, Outcome

MPI_BINARY = BINARY.with_name("runnel-mpi")

OPEN_MPI_PARAMETERS = {
    "pml": "ob1",
    "btl": "self,vader",
    "btl_tcp_if_include": "lo",
    "oob_tcp_if_include": "lo",
    "plm": "isolated",
    "ras": "^slurm,gridengine",
    "rmaps_base_oversubscribe": "1",
}

Rank = Sequence[object]


def rank(*arguments: object) -> Rank:
    """The command of one rank."""
    return (MPI_BINARY, "apsp", *arguments)


class Job:
    """One run of mpirun, with a command for each rank. Keywords are Open MPI's parameters."""

    def __init__(self, ranks: Sequence[Rank], **parameters: str) -> None:
        # What Open MPI leaves when it is killed goes with this folder. A socket's path is short.
        memory = Path("/dev/shm")
        self._session = tempfile.TemporaryDirectory(
            dir=memory if os.access(memory, os.W_OK) else None, ignore_cleanup_errors=True
        )
        folders = dict.fromkeys(
            ("orte_tmpdir_base", "btl_vader_backing_directory"), self._session.name
        )
        settings = OPEN_MPI_PARAMETERS | folders | parameters
        environment = {f"OMPI_MCA_{name}": value for name, value in settings.items()}
        environment |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        # hwloc would otherwise knock at every X display, and those of other tests complain.
        environment["HWLOC_COMPONENTS"] = "-gl"
        words = [str(word) for command in ranks for word in (":", "-n", 1, *command)]
        self.process = subprocess.Popen(
            ["mpirun", *words[1:]],
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def pids(self) -> list[int]:
        """Of the ranks that are running, in the order in which they were started."""
        pids = []
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError, IndexError):
                state, parent = (path / "stat").read_text().rpartition(")")[2].split()[:2]
                if int(parent) == self.process.pid and state != "Z":
                    pids.append(int(path.name))
        return sorted(pids)

    def end_after_signal(self) -> Outcome:
        """The ranks must end by themselves. mpirun 4.1, once in a while, then fails to."""
        try:
            self.process.wait(timeout=10)
        except subprocess.TimeoutExpired:
            if not self.pids():
                self.process.kill()
        return self.end()

    def end(self) -> Outcome:
        with self._session:
            try:
                stdout, stderr = self.process.communicate(timeout=120)
            except subprocess.TimeoutExpired:
                self.process.terminate()
                raise
        return Outcome(self.process.returncode, stdout, stderr.decode(errors="replace"))


def run_ranks(ranks: Sequence[Rank], **parameters: str) -> dict[str, Any]:
    """The JSON of a job that must succeed, with nothing on stderr."""
    outcome = Job([(*command, "--json") for command in ranks], **parameters).end()
    assert (outcome.code, outcome.stderr) == (0, ""), f"exit {outcome.code}: {outcome.stderr}"
    result: dict[str, Any] = json.loads(outcome.stdout)
    return result


def job_refusal(code: int, ranks: Sequence[Rank]) -> str:
    """The message of a job that must fail with `code`, and say so once."""
    # mpirun would wait a second or two between its signals to the other ranks.
    outcome = Job(ranks, odls_base_sigkill_timeout="0").end()
    assert outcome.code == code, f"exit {outcome.code}: {outcome.stderr}"
    assert outcome.stdout == b""
    # About one time in a hundred, mpirun logs a line of its own about a socket that has closed.
    lines = [line for line in outcome.stderr.splitlines() if not line.startswith("[")]
    assert lines[0].startswith("runnel: "), outcome.stderr
    assert len(lines) <= 2, outcome.stderr
    assert outcome.stderr.count("runnel: ") == 1, outcome.stderr
    return "\n".join(lines)
