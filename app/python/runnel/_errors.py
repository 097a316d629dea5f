"""Runnel's exceptions, and their advice in Python's spelling."""

import re
from collections.abc import Iterable


class Error(Exception):
    """The base of every exception that Runnel defines."""


class InputError(Error, ValueError):
    """A file, argument or option is wrong."""


class UnsupportedError(Error, ValueError):
    """The request is sound, but the chosen back end, method or dtype cannot do it."""


class DeviceError(Error, RuntimeError):
    """There is no such device, or it failed."""


class OutOfMemoryError(Error, MemoryError):
    """The job does not fit in the memory of the host or the device."""


class OutputError(Error, OSError):
    """A file could not be written."""


_DTYPES = {"f32": "float32", "f64": "float64"}
_PLACEHOLDERS = {"COLUMN", "FORMAT", "N", "NAME"}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _keyword(option: str, value: str) -> str | None:
    """One of the library's remedies as an argument, if Python has it."""
    if option == "precision":
        return f'dtype="{_DTYPES[value]}"' if value in _DTYPES else None
    name = option.replace("-", "_")
    if not value:
        return f"{name}=True"
    if name == "shape" and "=" in value:
        return f'shape={{"{value.partition("=")[0]}": ...}}'
    if value in _PLACEHOLDERS or value in ("X[,Y,Z]", "N,..."):
        return f"{name}=..."
    return f"{name}={value}" if value.isdecimal() else f'{name}="{value}"'


def alternatives(words: Iterable[str]) -> str:
    """Such as "a, b or c"."""
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last


def advised(message: str, remedies: Iterable[tuple[str, str]]) -> str:
    """The message, with the keywords that would settle it. The native module calls this."""
    # A traceback would hand the escape codes in a file's name to the terminal.
    message = _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", message)
    keywords = [keyword for remedy in remedies if (keyword := _keyword(*remedy))]
    return f"{message}. Try {alternatives(keywords)}" if keywords else message
