"""Files that the user did not name survive, and a matrix never lies beside another's labels."""

import os
import pty
import re
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from program import ROOT, attempt, command_line, files_here, refusal, run, run_json, write

RELEASED = ROOT / "tests" / "released" / "0.1"
CPU = ("--backend", "cpu")
RENAMES = "rename,renameat,renameat2"
# Each graph's distance tells which labels are its own.
LABELS = {1: "a\nb\n", 2: "c\nd\n"}


@pytest.fixture(autouse=True)
def _graphs(_in_an_empty_folder):
    write("1.csv", "from,to,km\na,b,1\n")
    write("2.csv", "from,to,km\nc,d,2\n")
    write("cycle.csv", "from,to,km\nx,y,1\ny,x,-2\n")  # Solving it would exit with 4.


def solve(graph, *flags):
    run("apsp", f"{graph}.csv", "-o", "d.npy", *CPU, *flags)


def results():
    return {path.name: path.read_bytes() for path in Path().glob("d.*")}


def assert_refused(name):
    before = results()
    assert refusal(2, "apsp", "cycle.csv", "-o", "d.npy").startswith(f"runnel: {name}: ")
    assert results() == before


def copy_released_result():
    shutil.copyfile(RELEASED / "matrix.npy", "d.npy")
    shutil.copyfile(RELEASED / "matrix.labels.txt", "d.labels.txt")


def need_stamps():
    try:
        os.setxattr("1.csv", "user.test", b"")
    except OSError:
        pytest.skip("this file system has no extended attributes")


@pytest.mark.parametrize("older", [None, b"junk"])
def test_the_users_labels_are_not_replaced(older):
    if older:
        Path("d.npy").write_bytes(older)
    write("d.labels.txt", "my\nown\n")
    assert_refused("d.labels.txt")


def test_nor_are_labels_that_the_user_has_edited():
    need_stamps()
    solve(1)
    write("d.labels.txt", "A\nB\n")
    assert_refused("d.labels.txt")


def test_nor_those_that_the_user_gave_to_a_result_with_none():
    need_stamps()
    run("generate", "matrix", "--size", 2, "-o", "d.npy")
    write("d.labels.txt", "my\nown\n")
    assert_refused("d.labels.txt")


@pytest.mark.parametrize("older", [lambda: solve(1), copy_released_result], ids=["new", "0.1"])
def test_a_list_beside_a_result_is_left_alone(older):
    older()
    mine = "mine\n" * len(np.load("d.npy"))
    write("d.rows.txt", mine)
    solve(2)
    solve(1)
    assert Path("d.rows.txt").read_text() == mine
    assert "d.rows.txt" in refusal(
        2, "apsp", "1.csv", "--sources", write("s", "a\n"), "-o", "d.npy"
    )


@pytest.mark.parametrize("flags", [[], ["--output-format", "bin"]])
def test_a_results_own_labels_survive_as_an_input(flags):
    solve(1, "--sources", write("s", "a\n"))
    before = results()
    flags = ["--sources", "d.rows.txt", "-o", "d.npy", *flags]
    assert "would replace the input d.rows.txt" in refusal(2, "apsp", "1.csv", *flags)
    assert results() == before


def test_the_users_file_with_the_right_labels_is_used_and_stays_theirs():
    need_stamps()
    inode = write("d.labels.txt", LABELS[1]).stat().st_ino
    solve(1)
    solve(1)
    assert Path("d.labels.txt").stat().st_ino == inode
    assert_refused("d.labels.txt")


def test_a_result_of_release_0_1_is_replaced_with_its_labels():
    copy_released_result()
    solve(1, "--sources", write("s", "a\n"))
    assert set(results()) == {"d.npy", "d.rows.txt", "d.columns.txt"}


def test_a_copy_of_a_result_is_replaced_with_its_labels():
    run("apsp", "1.csv", "--sources", write("s", "a\n"), "-o", "e.npy")
    for ending in ("npy", "rows.txt", "columns.txt"):
        shutil.copyfile(f"e.{ending}", f"d.{ending}")
    solve(2)
    assert set(results()) == {"d.npy", "d.labels.txt"}


@pytest.mark.parametrize(
    ("text", "days_later"), [("a\nb\nc\n", 0), ("a\r\nb\r\nc\r\nd\r\n", 0), ("a\nb\nc\nd\n", 1)]
)
def test_other_labels_beside_a_result_of_release_0_1_survive(text, days_later):
    copy_released_result()
    os.utime(write("d.labels.txt", text), (0, time.time() + 86400 * days_later))
    assert_refused("d.labels.txt")


def test_labels_beside_an_array_of_the_users_own_survive():
    np.save("d.npy", np.ones((3, 3)))
    write("d.labels.txt", "a\nb\nc\n")
    assert_refused("d.labels.txt")


def test_touching_a_result_does_not_make_it_claim_other_labels():
    need_stamps()
    np.save("a.npy", np.zeros((2, 2)))
    labels = write("d.labels.txt", "a\nb\n")
    for _ in range(2):
        run("minplus", "a.npy", "a.npy", "-o", "d.npy")
        os.utime("d.npy", (0, time.time() + 1))
    assert labels.read_text() == "a\nb\n"


@pytest.mark.parametrize(
    "command",
    [
        "apsp 2.csv --output-format bin",
        "generate grid --size 4",
        "generate descriptors --size 4",
        "mat4 a.npy a.npy",
        "match a.npy a.npy",
        "minplus a.npy a.npy",
    ],
)
def test_every_command_takes_the_old_labels_with_the_old_matrix_but_not_edited_ones(command):
    need_stamps()
    np.save("a.npy", np.eye(4, dtype=np.float32))
    solve(1)
    run(*command.split(), "-o", "d.npy")
    assert set(results()) == {"d.npy"}

    solve(1)
    write("d.labels.txt", "A\nB\n")
    before = results()
    assert "would remove this file" in refusal(2, *command.split(), "-o", "d.npy")
    assert results() == before


def test_writing_through_a_link_leaves_no_old_labels_beside_its_target():
    solve(1)
    Path("link.npy").symlink_to("d.npy")
    run("apsp", "2.csv", "-o", "link.npy")
    assert set(results()) == {"d.npy"}
    assert Path("link.labels.txt").read_text() == LABELS[2]


def traced(graph, calls, inject=None):
    """The command line of a solve under strace, which can fail, delay or kill a chosen call."""
    if not shutil.which("strace") or subprocess.run(["strace", "-o/dev/null", "true"]).returncode:
        pytest.skip("strace is not installed, or may not trace")
    flags = ["-o", "trace", "-y", "-e", f"trace={calls}"]
    flags += ["-e", f"inject={calls}:{inject}"] if inject else []
    solving = command_line("apsp", f"{graph}.csv", "-o", "d.npy", "--quiet", *CPU)
    return ["strace", "-E", "ASAN_OPTIONS=detect_leaks=0", *flags, *solving]


def hidden_files():
    return [name for name in files_here() if name.startswith(".")]


@pytest.mark.parametrize("calls", [RENAMES, "unlink,unlinkat", "fsync"])
def test_a_kill_at_any_step_leaves_a_matrix_and_no_labels_but_its_own(calls):
    seen = set()
    for step in range(1, 30):
        solve(1)
        assert hidden_files() == []
        code = subprocess.run(traced(2, calls, f"signal=KILL:when={step}")).returncode
        graph = np.load("d.npy")[0, 1]
        seen.add(graph)
        if Path("d.labels.txt").exists():
            assert Path("d.labels.txt").read_text() == LABELS[graph]
        else:
            assert LABELS[graph].encode() in [Path(name).read_bytes() for name in hidden_files()]
        if code == 0:
            break
    assert (code, seen) == (0, {1, 2})


def test_labels_that_stay_the_same_never_leave():
    for step in (1, 2):
        solve(1)
        assert subprocess.run(traced(1, RENAMES, f"signal=KILL:when={step}")).returncode != 0
        assert Path("d.labels.txt").read_text() == LABELS[1]


@pytest.mark.parametrize(("calls", "step"), [(RENAMES, 1), (RENAMES, 2), ("fsync", 1)])
def test_a_late_failure_leaves_the_old_result_whole(calls, step):
    solve(1)
    before = results()
    assert subprocess.run(traced(2, calls, f"error=EIO:when={step}")).returncode == 3
    assert (results(), hidden_files()) == (before, [])


def test_files_are_synced_before_they_replace_others():
    solve(1)
    subprocess.run(traced(2, "fsync," + RENAMES), check=True)
    before_renames = Path("trace").read_text().partition("rename")[0]
    assert len(set(re.findall(r"fsync\((\d+)", before_renames))) == 2


def test_a_second_run_waits_for_one_that_is_between_its_renames():
    with subprocess.Popen(traced(1, RENAMES, "delay_exit=500000:when=1")) as first:
        while not Path("d.npy").exists() and first.poll() is None:
            time.sleep(0.001)
        solve(2)
    assert first.returncode == 0
    assert (np.load("d.npy")[0, 1], Path("d.labels.txt").read_text()) == (2, LABELS[2])
    assert hidden_files() == []


def test_a_file_that_the_user_saves_during_the_solve_survives():
    with subprocess.Popen(traced(1, "fchmod", "delay_exit=500000:when=1")) as solving:
        while not hidden_files() and solving.poll() is None:
            time.sleep(0.001)
        write("d.labels.txt", "mine\n")
    assert (solving.returncode, results()) == (2, {"d.labels.txt": b"mine\n"})


@pytest.mark.parametrize(
    "command",
    ["minplus a.npy pipe", "mat4 a.npy pipe", "match a.npy pipe", "kernel k a=a.npy b=pipe"],
)
def test_an_input_that_is_cut_short_is_an_error(command):
    np.save("a.npy", np.ones((5000, 4, 4) if "mat4" in command else (5000, 4), np.float32))
    np.save("b.npy", np.ones((5000, 4) if "kernel" in command else (4, 4), np.float32))
    write("k", "kernel void add(in float a, in float b, out float c) { c = a + b; }")
    if "kernel" in command and attempt("kernel", "k", "a=1", "b=1", "--shape", 1).code == 3:
        pytest.skip("no back end here runs kernels")
    os.mkfifo("pipe")
    words = command_line(*command.split(), "-o", "d.npy")
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        with Path("pipe").open("wb") as pipe:  # It opens once the first input has been mapped.
            os.truncate("a.npy", 200)
            pipe.write(Path("b.npy").read_bytes())
        assert "a.npy: the file was cut short" in process.stderr.read()
    assert (process.returncode, results()) == (2, {})


NAME = "x\x1b[2J\x9b\x7f\udc9b\a"
SHOWN = r"x\x1b[2J\u009b\u007f\x9b\x07"


@pytest.mark.parametrize(
    "command",
    [
        "apsp {}.missing",
        "apsp {}.csv",
        "apsp 1.csv -o {}.bin",
        "apsp 1.csv --{}",
        "generate grid -o {}.gr",
        "match {}.npy {}.npy",
        "minplus {}.npy {}.npy -o {}.out",
    ],
)
def test_names_are_shown_without_their_escape_codes(command):
    shutil.copyfile("1.csv", NAME + ".csv")
    np.save(NAME + ".npy", np.eye(2))
    outcome = attempt(*(word.replace("{}", NAME) for word in command.split()))
    shown = outcome.stdout.decode() + outcome.stderr
    assert SHOWN in shown
    assert shown.replace("\n", "").isprintable()


def test_json_keeps_a_name_whole_without_its_escape_codes():
    folder = Path("x\x1b\x9b\x7f")
    folder.mkdir()
    for name in "ab":
        np.save(folder / name, np.eye(2))
    (folder / folder.with_suffix(".jpg")).write_bytes(b"\0")
    flags = ["match", "--folder", folder, "-o", "m.csv"]
    assert run(*flags, "--json").strip().isprintable()
    assert ascii(folder.name)[1:-1] in ascii(run_json(*flags))


def test_a_result_sent_to_a_terminal_has_no_escape_codes():
    Path("f").mkdir()
    for name in ("a", NAME):
        np.save(Path("f", name + ".npy"), np.eye(2))
    screen, program_end = pty.openpty()
    run("match", "--folder", "f", "-o", "-", "--output-format", "csv", stdout=program_end)
    os.close(program_end)
    with os.fdopen(screen, "rb", buffering=0) as terminal:
        shown = b""
        while shown.count(b"\n") < 2:
            shown += terminal.read(4096)
    assert SHOWN in shown.decode()
