"""The desktop app's real window, driven by mouse and keyboard as a user would drive it.

    def test_solving(start_app):
        window = start_app("roads.gr", "--backend", "cpu")
        window.choose("Variant", "per-pivot")
        window.click("Solve")
        assert "3,353 vertices" in window.wait_until_idle()

Every action returns once the app has taken it, and every wait ends as soon as it can.
"""

import os
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from display import SCREEN_HEIGHT, SCREEN_WIDTH, Display
from frame import READ_BACK, Frame, Point, Text, Wanted
from numpy.typing import NDArray
from program import command_line

PATIENCE_SECONDS = 180  # Only a hang should reach this, even on a busy machine.
# A window with no task that draws nothing for this long will not change.
STILL_SECONDS = 15
POLL_SECONDS = 0.01
# What the app asks before long work.
QUESTION = re.compile(r"would take about \d+ (seconds|minutes|hours)")

Found = TypeVar("Found")
# A string must be the whole of a run of text, and a pattern any part of one.
Target = Wanted | Text | Point


def settings_file() -> Path:
    return Path(os.environ["XDG_CONFIG_HOME"]) / "runnel" / "settings.json"


def store_settings(text: str) -> None:
    settings_file().parent.mkdir()
    settings_file().write_text(text)


class Window:
    """With no window manager it lies at the screen's corner, so their coordinates are the same."""

    def __init__(self, display: Display, folder: Path, arguments: Sequence[object]) -> None:
        self.display = display
        self._report = folder / "frame.json"
        self._log = folder / "stderr"
        display.xdotool("mousemove", SCREEN_WIDTH - 1, SCREEN_HEIGHT - 1)
        environment = display.environment() | {READ_BACK: str(self._report)}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command_line(*arguments), env=environment, stdin=subprocess.DEVNULL, stderr=log
            )

    # Looking.

    def frame(self) -> Frame:
        """The last one shown."""
        return self.wait_until(lambda frame: frame, "the first frame")

    def wait_until(self, look: Callable[[Frame], Found | None], what: str) -> Found:
        """The first true value that `look` gives for a frame."""
        start = last_change = time.monotonic()
        frame, last_stamp = None, None
        while True:
            stamp = self._report_stamp()
            if stamp != last_stamp:
                frame, last_stamp, last_change = Frame.read(self._report), stamp, time.monotonic()
            if frame and (found := look(frame)):
                return found
            if self.process.poll() is not None:
                outcome = f"the app exited with {self.process.returncode} before"
            elif frame and not frame.tasks and time.monotonic() > last_change + STILL_SECONDS:
                outcome = "the window came to rest without"
            elif time.monotonic() > start + PATIENCE_SECONDS:
                outcome = f"waited {PATIENCE_SECONDS} s for"
            else:
                time.sleep(POLL_SECONDS)
                continue
            raise AssertionError(f"{outcome} {what}\nlast shown: {frame}\nstderr: {self.stderr}")

    def wait_for(self, wanted: Wanted) -> Frame:
        """The first frame that has this anywhere in its text, even across lines."""
        return self.wait_until(lambda frame: frame if wanted in frame else None, repr(wanted))

    def wait_until_gone(self, wanted: Wanted) -> Frame:
        return self.wait_until(
            lambda frame: None if wanted in frame else frame, f"{wanted!r} to go"
        )

    def wait_until_idle(self) -> Frame:
        """The first frame with no task left and nothing more to draw."""
        return self.wait_until(
            lambda frame: frame if frame.settled and not frame.tasks else None, "the work to end"
        )

    def find(self, wanted: Wanted) -> Text:
        """Waits for a run that can be clicked. Of several, it gives the last drawn: the topmost."""
        return self.wait_until(lambda frame: frame.find_all(wanted), f"a run {wanted!r}")[-1]

    def beside(self, label: Wanted) -> Text:
        """Waits for the value in a sidebar's row."""
        return self.wait_until(lambda frame: frame.beside(label), f"a value beside {label!r}")

    def pixels(self) -> NDArray[np.uint8]:
        """As [row, column, RGB]."""
        width, height = self.frame().size
        self.display.xdotool("getmouselocation")  # The server has then drawn all that it was sent.
        return self.display.pixels()[:height, :width]

    @property
    def stderr(self) -> str:
        return self._log.read_text()

    @property
    def identifier(self) -> int:
        return int(self.display.xdotool("search", "--onlyvisible", "--pid", self.process.pid))

    # Acting.

    def hover(self, target: Target) -> Frame:
        x, y = self._point(target)
        self.display.xdotool("mousemove", x, y)
        return self._wait_for_effect(lambda frame: frame.mouse == (x, y), f"the mouse at {x}, {y}")

    def click(self, target: Target, *, button: int = 1, times: int = 1, holding: str = "") -> Frame:
        """`holding` is a key such as "ctrl"."""
        clicks = ("click", "--repeat", times, "--delay", 1, button)
        held = ("keydown", holding, *clicks, "keyup", holding) if holding else clicks
        return self._act(times, "mousemove", *self._point(target), *held)

    def scroll(self, target: Target, steps: int) -> Frame:
        """Turns the wheel: up, or away from the user, for positive steps."""
        return self.click(target, button=4 if steps > 0 else 5, times=abs(steps))

    def drag(self, start: Target, end: Target) -> Frame:
        press = ("mousemove", *self._point(start), "mousedown", 1)
        return self._act(1, *press, "mousemove", *self._point(end), "mouseup", 1)

    def press(self, *keys: str) -> Frame:
        """In xdotool's spelling: "ctrl+o", "Escape", "Return", "space", "Right"."""
        return self._act(len(keys), "key", "--delay", 1, *keys)

    def type(self, text: str) -> Frame:
        return self._act(len(text), "type", "--delay", 1, "--", text)

    def fill(self, field: Target, text: str) -> Frame:
        """Replaces the text of a field, and presses Enter. See also beside()."""
        self.click(field)
        self.press("ctrl+a")
        self.type(text)
        return self.press("Return")

    def choose(self, label: Wanted, option: Wanted) -> Frame:
        """Picks from the drop-down list in a sidebar's row."""
        self.click(self.beside(label))
        return self.click(option)

    def give_file(self, path: Path | str) -> Frame:
        """Answers the file browser, whether it is there to open or to save."""
        self.find("Working folder")
        self.press("ctrl+a")
        self.type(str(Path(path).resolve()))
        return self.press("Return")

    def open_file(self, path: Path | str) -> Frame:
        self.press("ctrl+o")
        return self.give_file(path)

    def ask_to_close(self) -> None:
        """As the close button does."""
        self.display.ask_to_close(self.identifier)

    def close(self) -> None:
        self.ask_to_close()
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.stderr

    def _report_stamp(self) -> tuple[int, int] | None:
        """Changes with each frame, and is much cheaper than reading one."""
        facts = self._report.stat() if self._report.exists() else None
        return (facts.st_ino, facts.st_mtime_ns) if facts else None

    def _point(self, target: Target) -> tuple[int, int]:
        if not isinstance(target, Text | tuple):
            target = self.find(target)
        x, y = target.box.centre if isinstance(target, Text) else target
        return int(x), int(y)

    def _act(self, inputs: int, *command: object) -> Frame:
        expected = self.frame().inputs + inputs
        self.display.xdotool(*command)
        return self._wait_for_effect(lambda frame: frame.inputs >= expected, f"{command} to arrive")

    def _wait_for_effect(self, arrived: Callable[[Frame], bool], what: str) -> Frame:
        # A view that animates never settles, but a few frames show what the input did.
        late = self.wait_until(lambda frame: arrived(frame) and frame.number, what) + 4
        return self.wait_until(
            lambda frame: frame if frame.settled or frame.number > late else None, what
        )
