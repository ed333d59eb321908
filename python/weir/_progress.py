"""Shows how far a long call has come, in a terminal or a notebook, and leaves no trace."""

import html
import shutil
import sys
import time
from typing import Any

_PATIENCE = 0.5  # seconds before anything is shown


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class Progress:
    def __init__(self) -> None:
        self._began = self._stage_began = time.monotonic()
        self._stage, self._first_fraction = "", 0.0
        self._drawn = 0  # characters, in a terminal
        self._display: Any = None  # in a notebook

    def show(self, stage: str, fraction: float) -> None:
        """`fraction` is negative if it is unknown."""
        now = time.monotonic()
        first = self._first_fraction
        if stage != self._stage or fraction < first or first < 0 <= fraction:
            self._stage, self._stage_began, self._first_fraction = stage, now, fraction
        if now - self._began < _PATIENCE:
            return
        elapsed, gained = now - self._stage_began, fraction - self._first_fraction
        if fraction < 0:
            line = f"{stage}: {_duration(elapsed)} so far"
        else:
            left = f", {_duration(elapsed * (1 - fraction) / gained)} left" if gained > 0 else ""
            line = f"{stage}: {fraction:.0%}{left}"
        if _in_notebook():
            self._show_in_notebook(line, fraction)
        elif sys.stderr and sys.stderr.isatty():
            line = line.ljust(self._drawn)[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
            self._drawn = len(line)

    def _show_in_notebook(self, line: str, fraction: float) -> None:
        value = f' value="{fraction:.3f}"' if fraction >= 0 else ""
        forms = {
            "text/plain": line,
            "text/html": f"<progress{value}></progress> {html.escape(line)}",
        }
        if self._display:
            self._display.update(forms, raw=True)
        else:
            from IPython.display import display

            self._display = display(forms, raw=True, display_id=True)

    def clear(self) -> None:
        if self._display:
            self._display.update({"text/plain": "", "text/html": ""}, raw=True)
        if self._drawn:
            print(f"\r{'':{self._drawn}}\r", end="", file=sys.stderr, flush=True)
            self._drawn = 0
