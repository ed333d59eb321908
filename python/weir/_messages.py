"""The library's failures and warnings as Python's, with keywords in place of flags."""

import itertools
import os
import re
import sys
import warnings
from typing import Any

from . import _keywords
from ._library import lib, text


class WeirWarning(UserWarning):
    """Something that may make an answer other than you expect."""


class ConvergenceError(RuntimeError):
    """PageRank took `max_iterations` steps, and had not reached its tolerance."""


_TYPES = {**_keywords.Everything.__annotations__, "save_vertices": str} | {
    name: _keywords.annotation_of(parameter)
    for row in _keywords.ROWS
    for name, parameter in _keywords.parameters_of(row).items()
}
_SPELLINGS = {"undirected": "directed=False", "no_header": "header=False"}
_INPUT_FORMATS = [
    text(name) for name in itertools.takewhile(bool, map(lib.weir_import_format_name, range(99)))
]
# A flag, and the word after it, which may be its value.
_FLAG = re.compile(r"(?<![^\s(])--([a-z][a-z-]*)( (?!--)[\w[](?:[\w[\]+-]|[.,](?=\w))*)?")


def _value(name: str, word: str) -> str | None:
    """As Python would spell it, or None if the word only carries on the sentence."""
    if name == "columns" and "," in word:
        parts = word.split(",")
        spelled = [one if re.fullmatch(r"[\dA-Z[\]]+", one) else f'"{one}"' for one in parts]
        return f"({', '.join(spelled)})"
    if word in _keywords.CHOICES.get(name, ()) or (name == "format" and word in _INPUT_FORMATS):
        return f'"{word}"'
    return word if word.isupper() or word[:1].isdigit() else None


def _respell(match: re.Match[str]) -> str:
    name, rest = match[1].replace("-", "_"), match[2] or ""
    if name not in _TYPES:
        return match[0]
    if _TYPES[name] == bool | None:
        return _SPELLINGS.get(name, f"{name}=True") + rest
    value = _value(name, rest.strip())
    return f"{name}={value or rest}"


def with_keywords(message: str) -> str:
    return _FLAG.sub(_respell, message)


def exception(status: int, error: Any) -> Exception:
    """For a weir_error."""
    message = with_keywords(text(error.message))
    if status == lib.WEIR_SYSTEM:
        return OSError(error.system_error, message) if error.system_error else OSError(message)
    kinds: dict[int, type[Exception]] = {
        lib.WEIR_BAD_ARGUMENT: ValueError,
        lib.WEIR_BAD_INPUT: ValueError,
        lib.WEIR_DAMAGED: ValueError,
        lib.WEIR_NOT_FOUND: KeyError,
        lib.WEIR_OVER_BUDGET: MemoryError,
        lib.WEIR_NOT_CONVERGED: ConvergenceError,
    }
    return kinds.get(status, RuntimeError)(message)


def warn(message: str) -> None:
    """Points at the line that called the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(with_keywords(message), WeirWarning, stacklevel=level)


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
