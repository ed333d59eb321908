"""Checks the values of keywords, and puts them in the library's structs."""

import difflib
import math
import numbers
import os
import pathlib
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ._keywords import CHOICES, choices_of
from ._library import Memory, ffi, lib

Keywords = dict[str, Any]

_SIZES = {"memory", "device_memory", "shard_size"}
# To the library, 0 asks for a default. These may not be 0, and those have another way to say it.
_POSITIVE = _SIZES | {"threads", "tolerance", "max_iterations", "checkpoint_every", "top"}
_LITERALLY_ZERO = {"damping", "iterations", "within"}


def check_known(call: str, given: Mapping[str, object], known: Collection[str]) -> Keywords:
    """Gives those that are not None, which stands for the default."""
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            hint = f" (did you mean {close[0]!r}?)" if close else ""
            raise TypeError(f"{call}() got an unexpected keyword argument {name!r}{hint}")
    return {name: value for name, value in given.items() if value is not None}


def among(given: Keywords, names: Collection[str]) -> Keywords:
    return {name: value for name, value in given.items() if name in names}


def refuse_together(given: Keywords, first: str, second: str) -> None:
    if first in given and second in given:
        raise ValueError(f"{first}= and {second}= cannot be used together")


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def path(name: str, value: Any) -> str:
    if not is_path(value):
        raise TypeError(f"{name}= takes a path, not {type(value).__name__}")
    return os.path.expanduser(os.fsdecode(value))


def paths(name: str, value: Any) -> list[str]:
    return [path(name, one) for one in (value if isinstance(value, list | tuple) else [value])]


def anchored(name: str, values: Iterable[object]) -> list[str]:
    """Those that are paths, such that they lead to the same files after a change of folder."""
    found = (path(name, value) for value in values if is_path(value))
    return [one if one in ("", "-") else str(pathlib.Path(one).absolute()) for one in found]


def truth(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise TypeError(f"{name}= takes True or False, not {value!r}")
    return bool(value)


def choice(name: str, value: object, choices: Mapping[str, int] | None = None) -> int:
    choices = choices or CHOICES[name]
    if not isinstance(value, str) or value.lower() not in choices:
        raise ValueError(f"{name}= takes one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices[value.lower()]


def _size(name: str, value: str) -> int:
    match = re.fullmatch(r"(\d+)B?|(\d+\.?\d*|\.\d+)([KMGT])(?:i?B)?", value, re.IGNORECASE)
    if not match:
        raise ValueError(f'{name}= takes bytes or a size such as "512M" or "1.5G", not {value!r}')
    whole, count, unit = match.groups()
    return int(whole or float(count) * 1024 ** (1 + "KMGT".index(unit.upper())))


def number(name: str, value: Any, kind: type = numbers.Integral) -> Any:
    if name in _SIZES and isinstance(value, str):
        value = _size(name, value)
    return _in_range(name, _of_kind(name, value, kind))


def _of_kind(name: str, value: Any, kind: type) -> Any:
    if not isinstance(value, kind) or isinstance(value, bool):
        wanted = "an integer" if kind is numbers.Integral else "a number"
        raise TypeError(f"{name}= takes {wanted}, not {value!r}")
    return value


def _in_range(name: str, value: Any) -> Any:
    if not math.isfinite(value) or (value < 0 and name != "min_weight"):
        raise ValueError(f"{name}= cannot be {value}")
    if value == 0 and name in _POSITIVE:
        raise ValueError(f"{name}= must be above 0")
    return lib.WEIR_ZERO if value == 0 and name in _LITERALLY_ZERO else value


def fields(struct: Any) -> dict[str, Any]:
    """The C type of each field, for a type of struct."""
    return {name: field.type for name, field in struct.fields if name != "reserved"}


def put(struct: Any, field: str, name: str, value: Any, memory: Memory) -> None:
    """Sets a field from the keyword `name`, as the field's C type demands."""
    kind = ffi.typeof(struct)
    wanted = fields(kind.item if kind.kind == "pointer" else kind)[field].cname
    if wanted == "char *":
        if not is_path(value):
            raise TypeError(f"{name}= takes a string, not {value!r}")
        value = memory.string(value)
    elif name in CHOICES:
        value = choice(name, value)
    elif wanted in ("_Bool", "bool"):
        value = truth(name, value)
    else:
        value = number(name, value, numbers.Real if wanted == "double" else numbers.Integral)
    try:
        setattr(struct, field, value)
    except OverflowError:
        raise ValueError(f"{name}={value} is too large") from None


def put_parameter(options: Any, parameter: Any, name: str, value: Any) -> None:
    """Sets the field that a weir_parameter describes, among the bytes of an algorithm's options."""
    if parameter.takes == lib.WEIR_TAKES_NOTHING:
        kind, value = "bool", truth(name, value)
    elif parameter.takes == lib.WEIR_TAKES_CHOICE:
        kind, value = "int", choice(name, value, choices_of(parameter))
    elif parameter.takes == lib.WEIR_TAKES_INTEGER:
        kind, least, most = f"uint{8 * parameter.size}_t", parameter.least, parameter.most
        if not least <= _of_kind(name, value, numbers.Integral) <= most:
            raise ValueError(f"{name}= takes an integer from {least} to {most}, not {value}")
    else:
        kind = "double"
        if not 0 < _of_kind(name, value, numbers.Real) < math.inf:
            raise ValueError(f"{name}= takes a number above 0, not {value}")
    ffi.cast(f"{kind} *", options + parameter.offset)[0] = value


def _cache_folder() -> str:
    base = os.environ.get("XDG_CACHE_HOME", "")
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser("~/.cache"), "weir")


def context_options(given: Keywords, memory: Memory) -> Any:
    """A weir_context_options from Settings, with no callbacks."""
    options = memory.new("weir_context_options *", {"device": lib.WEIR_DEVICE_AUTO})
    options.kernel_cache = memory.string(_cache_folder())
    options.brief = not truth("verbose", given.get("verbose", False))
    if "checkpoint_every" in given and "checkpoint" not in given:
        raise ValueError("checkpoint_every= needs checkpoint=FOLDER")
    for name, value in given.items():
        if name == "device" and (numbered := re.fullmatch(r"opencl:(\d{1,9})", str(value))):
            options.device, options.device_number = lib.WEIR_DEVICE_NUMBERED, int(numbered[1])
        elif name in ("scratch", "checkpoint"):
            put(options, name, name, path(name, value), memory)
        elif name not in ("quiet", "verbose"):
            put(options, name.replace("_every", "_seconds"), name, value, memory)
    return options


def _columns(value: str | Iterable[object]) -> str:
    if isinstance(value, str):
        return value
    columns = list(value)
    for column in columns:
        if isinstance(column, str) and (column.isdigit() or "," in column):
            raise ValueError(f"columns= cannot take the name {column!r} (give its number, from 1)")
    return ",".join(map(str, columns))


def _delimiter(value: str) -> bytes:
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(value, value)
    if not isinstance(character, str) or len(character) != 1 or not character.isascii():
        raise ValueError(f"delimiter= takes one ASCII character, not {value!r}")
    return character.encode()


def import_options(given: Keywords, memory: Memory) -> Any:
    """A weir_import_options from Reading, but for the vertices and the place to save."""
    options = memory.new("weir_import_options *")
    build = options.build
    build.has_min_weight = "min_weight" in given
    refuse_together(given, "directed", "undirected")
    refuse_together(given, "header", "no_header")
    for name, value in given.items():
        if name in ("directed", "undirected"):
            directed = truth(name, value) == (name == "directed")
            build.direction = lib.WEIR_DIRECTED if directed else lib.WEIR_UNDIRECTED
        elif name in ("header", "no_header"):
            header = truth(name, value) == (name == "header")
            options.header = lib.WEIR_HEADER_YES if header else lib.WEIR_HEADER_NO
        elif name == "columns":
            options.columns = memory.string(_columns(value))
        elif name == "delimiter":
            options.delimiter = _delimiter(value)
        elif name not in ("vertices", "save"):
            put(build if hasattr(build, name) else options, name, name, value, memory)
    return options
