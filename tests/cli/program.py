"""The program under test, driven from outside as a user would drive it."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("RUNNEL_BINARY", ROOT / "build-test" / "runnel")).resolve()
SHARED = Path(os.environ.get("RUNNEL_SHARED", ROOT.parent / "shared")).resolve()
CASES = Path(__file__).resolve().parent / "cases"
BACKENDS = ("cuda", "gl-compute", "gl-fragment", "cpu")

NO_PATH_INT32 = 1073741823


def command_line(*arguments: object) -> list[str]:
    return [str(word) for word in (BINARY, *arguments)]


@dataclass(frozen=True)
class Outcome:
    code: int
    stdout: bytes
    stderr: str


def attempt(*arguments: object, **options: Any) -> Outcome:
    """Runs the program to its end. `options` go to subprocess.run."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        command_line(*arguments), stderr=subprocess.PIPE, timeout=300, check=False, **options
    )
    return Outcome(done.returncode, done.stdout or b"", done.stderr.decode(errors="replace"))


def run(*arguments: object, **options: Any) -> str:
    """The stdout of a run that must succeed."""
    outcome = attempt(*arguments, **options)
    assert outcome.code == 0, f"exit {outcome.code}: {outcome.stderr}"
    return outcome.stdout.decode()


def run_json(*arguments: object, **options: Any) -> dict[str, Any]:
    """The object that a run prints with --json, which must be all of its stdout."""

    def refuse_constant(name: str) -> None:
        raise AssertionError(f"{name} is not JSON")

    result = json.loads(run(*arguments, "--json", **options), parse_constant=refuse_constant)
    assert isinstance(result, dict)
    return result


def refusal(code: int, *arguments: object, **options: Any) -> str:
    """The message of a run that must fail with `code`, in one or two lines on stderr."""
    outcome = attempt(*arguments, **options)
    assert outcome.code == code, f"exit {outcome.code}: {outcome.stderr}"
    if "--json" in arguments and "stdout" not in options:
        assert json.loads(outcome.stdout)["exit_code"] == code
    else:
        assert outcome.stdout == b""
    assert outcome.stderr.startswith("runnel: "), outcome.stderr
    assert len(outcome.stderr.splitlines()) <= 2, outcome.stderr
    return outcome.stderr


def write(name: str, text: str) -> Path:
    path = Path(name)
    path.write_text(text, encoding="utf-8")
    return path


def files_here() -> set[str]:
    return {path.name for path in Path.cwd().iterdir()}
