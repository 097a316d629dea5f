"""Long work as it looks on a terminal: the progress bar, and Ctrl-C."""

import fcntl
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from program import attempt, command_line, files_here, run, write

WIPE = "\r\x1b[K"
BAR = r"\[#*\.*\] +\d+%  \d+ (s|min|h)[^\r]* left"
ONE_THREAD = ["--method", "dense", "--backend", "cpu", "--threads", 1]


class Terminal:
    """A running program with a pseudo-terminal for its stderr."""

    def __init__(self, process, screen):
        self.process = process
        self.screen = screen
        self.shown = ""

    def read(self):
        """Takes what has been shown since; False once the program has ended."""
        assert select.select([self.screen], [], [], 60)[0], f"nothing after {self.shown!r}"
        try:
            self.shown += os.read(self.screen, 4096).decode()
        except OSError:
            return False
        return True

    def wait_for(self, pattern):
        while not re.search(pattern, self.shown):
            assert self.read(), f"ended without {pattern!r}: {self.shown!r}"

    def finish(self):
        while self.read():
            pass
        return self.process.wait()

    def interrupt(self, number=signal.SIGINT):
        start = time.monotonic()
        self.process.send_signal(number)
        code = self.finish()
        assert time.monotonic() - start < 1
        assert code == 128 + number
        assert self.shown.rpartition(WIPE)[2] == "runnel: interrupted\r\n"


@contextmanager
def on_terminal(*arguments, columns=80):
    screen, program_end = pty.openpty()
    termios.tcsetwinsize(screen, (24, columns))
    process = subprocess.Popen(
        command_line(*arguments),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=program_end,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(program_end)
    with process:
        try:
            yield Terminal(process, screen)
        finally:
            process.kill()
            os.close(screen)


def slow_graph(size):
    run("generate", "random", "--size", size, "--fractional", "-o", "slow.mtx")
    return "slow.mtx"


def test_bar_shows_time_left_and_is_wiped_at_the_end():
    with on_terminal("apsp", slow_graph(3000), "--precision", "f64", *ONE_THREAD) as terminal:
        assert terminal.finish() == 0
    assert re.search("solving " + BAR, terminal.shown)
    assert terminal.shown.endswith(WIPE)


def test_bar_fits_a_narrow_terminal():
    with on_terminal("apsp", slow_graph(8000), *ONE_THREAD, columns=30) as terminal:
        terminal.wait_for("left")
    assert max(map(len, terminal.shown.split(WIPE))) < 30


def test_no_bar_when_quiet_or_not_on_a_terminal():
    arguments = ["apsp", slow_graph(3000), "--precision", "f64", *ONE_THREAD]
    with on_terminal(*arguments, "--quiet") as terminal:
        assert terminal.finish() == 0
    assert terminal.shown == ""
    assert attempt(*arguments).stderr == ""


def test_interrupt_while_solving(backend, is_software):
    # On a GPU the solve must be far larger to outlast the wait for the bar.
    size = 8000 if backend == "cpu" or is_software else 30000
    older = write("out.npy", "older")
    flags = ["-o", older, "--method", "dense", "--backend", backend, "--threads", 1]
    with on_terminal("apsp", slow_graph(size), "--precision", "f32", *flags) as terminal:
        terminal.wait_for("solving")
        terminal.interrupt()
    assert older.read_text() == "older"
    assert files_here() == {"slow.mtx", "out.npy"}


def test_interrupt_while_rows_stream_to_several_files():
    flags = ["-o", "d.npy", "--predecessors", "p.npy", "--vertex-stats", "v.csv", "--verify"]
    flags += ["--image", "d.png", "--method", "dijkstra", "--threads", 1]
    with on_terminal("apsp", slow_graph(8000), *flags) as terminal:
        terminal.wait_for("left")
        terminal.interrupt()
    assert files_here() == {"slow.mtx"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_interrupt_while_writing_leaves_no_partial_file(number):
    with on_terminal("generate", "matrix", "--size", 20000, "-o", "large.csv") as terminal:
        terminal.wait_for("writing")
        terminal.interrupt(number)
    assert files_here() == set()


def test_interrupt_while_blocked_on_stdin():
    with on_terminal("apsp", "-", "-o", "out.npy") as terminal:
        # More than a pipe holds, so the program is reading by the time this returns.
        pipe = terminal.process.stdin
        pipe.write(b"a,b\n" * fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ))
        pipe.flush()
        terminal.interrupt()
    assert files_here() == set()


def test_interrupt_while_blocked_on_a_full_pipe():
    os.mkfifo("pipe.npy")
    with (
        on_terminal("generate", "matrix", "-o", "pipe.npy") as terminal,
        Path("pipe.npy").open("rb") as pipe,
    ):
        assert pipe.read(6) == b"\x93NUMPY"
        terminal.interrupt()
