"""CMake and its kin, run on the build that holds the program under test."""

import subprocess
from pathlib import Path

from program import BINARY

BUILD = BINARY.parent
CONSUMER = Path(__file__).resolve().parent / "consumer"


def output_of(*command: object) -> str:
    """The stdout of a command that must succeed."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, f"{words}: exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def configure_consumer(folder: Path, **variables: object) -> None:
    definitions = [f"-D{name}={value}" for name, value in variables.items()]
    output_of("cmake", "-S", CONSUMER, "-B", folder, "-G", "Ninja", *definitions)
