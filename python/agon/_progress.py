"""Progress in a terminal, a log or a notebook."""

import html
import shutil
import sys
import time
from typing import Any


class Display:
    """Shows nothing."""

    def progress(self, share: float, line: str, advanced: bool) -> None:
        """`advanced` is false if only the rates in `line` have changed."""

    def note(self, text: str) -> None:
        """Something that stays, such as a score."""

    def end(self) -> None:
        """The last progress stays too."""


class _Log(Display):
    SECONDS_BETWEEN_LINES = 10

    def __init__(self) -> None:
        self.next_line_at = time.monotonic() + 1
        self.unshown = ""

    def progress(self, share: float, line: str, advanced: bool) -> None:
        if advanced:
            self.unshown = line
        if time.monotonic() >= self.next_line_at:
            self.end()

    def note(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def end(self) -> None:
        if self.unshown:
            self.note(self.unshown)
            self.unshown = ""
            self.next_line_at = time.monotonic() + self.SECONDS_BETWEEN_LINES


class _Terminal(Display):
    CLEAR_LINE = "\r\033[K"
    BAR_WIDTH = 20

    def __init__(self) -> None:
        self.line = ""

    def progress(self, share: float, line: str, advanced: bool) -> None:
        bar = "#" * round(share * self.BAR_WIDTH)
        self.line = f"[{bar:.<{self.BAR_WIDTH}}] {line}"[: shutil.get_terminal_size().columns - 1]
        print(self.CLEAR_LINE + self.line, end="", file=sys.stderr, flush=True)

    def note(self, text: str) -> None:
        print(f"{self.CLEAR_LINE}{text}\n{self.line}", end="", file=sys.stderr, flush=True)

    def end(self) -> None:
        if self.line:
            print(file=sys.stderr)
        self.line = ""


class _Notebook(Display):
    def __init__(self) -> None:
        self.handle: Any = None

    def progress(self, share: float, line: str, advanced: bool) -> None:
        from IPython.display import display

        shown = {
            "text/html": f'<progress value="{share:.3f}"></progress> {html.escape(line)}',
            "text/plain": line,
        }
        if self.handle is None:
            self.handle = display(shown, raw=True, display_id=True)
        else:
            self.handle.update(shown, raw=True)

    def note(self, text: str) -> None:
        print(text, flush=True)

    def end(self) -> None:
        self.handle = None


def new_display(wanted: bool) -> Display:
    if not wanted or sys.stderr is None:
        return Display()
    ipython = sys.modules.get("IPython")
    if ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
        return _Notebook()
    return _Terminal() if sys.stderr.isatty() else _Log()
