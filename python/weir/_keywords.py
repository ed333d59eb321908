"""The keywords, which are the command's options, and the values that each takes."""

import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from ._library import ffi, lib, text

Path = str | os.PathLike[str]
Order = Literal["auto", "degree", "blocked", "metis", "input"]
OutputFormat = Literal["tsv", "csv", "csv-exact", "graphalytics", "parquet", "arrow"]
ExportFormat = Literal["edges", "csv", "csv-exact", "mtx", "metis", "parquet", "arrow"]


class Settings(TypedDict, total=False):
    """Where and how the work is done."""

    memory: int | str | None
    threads: int | None
    scratch: Path | None
    device: str | None
    device_memory: int | str | None
    io: Literal["auto", "uring", "pread"] | None
    simd: Literal["auto", "scalar", "avx2", "avx512"] | None
    checkpoint: Path | None
    checkpoint_every: float | None
    encoding: str | None
    quiet: bool | None
    verbose: bool | None


class Reading(TypedDict, total=False):
    """How a source becomes a graph."""

    columns: str | Sequence[str | int] | None
    directed: bool | None
    undirected: bool | None
    vertices: Any
    save: Path | None
    reverse: bool | None
    unweighted: bool | None
    min_weight: float | None
    duplicates: Literal["min", "max", "sum", "keep"] | None
    drop_loops: bool | None
    bipartite: bool | None
    skip_missing: bool | None
    format: str | None
    member: str | None
    header: bool | None
    no_header: bool | None
    delimiter: str | None
    skip_lines: int | None
    text_ids: bool | None
    allow_partial: bool | None
    order: Order | None
    shard_size: int | str | None


class Finishing(TypedDict, total=False):
    """What becomes of any algorithm's result."""

    top: int | None
    labels: Path | Sequence[Path] | None
    output: Path | None
    output_format: OutputFormat | None
    report: Path | None


class Running(Finishing, total=False):
    """For type checkers: each algorithm takes those that the library's table gives it."""

    damping: float | None
    tolerance: float | None
    max_iterations: int | None
    iterations: int | None
    weighted: bool | None
    precision: Literal["f64", "f32"] | None
    personalize: Path | Mapping[Any, float] | Iterable[Any] | None
    source: Any
    sources: Any
    pairs: Any
    within: float | None
    nearest: bool | None
    target: Any
    parents: bool | None
    direction: Literal["out", "in", "both"] | None
    resolution: float | None
    registers: int | None
    samples: int | None
    seed: int | None


class Loading(Settings, Reading, total=False):
    """Those of `load`."""


class Everything(Loading, Running, total=False):
    """Those of an algorithm that is given a source."""


ROWS = list(itertools.takewhile(bool, map(lib.weir_algorithm_at, itertools.count())))


def parameters_of(row: Any) -> dict[str, Any]:
    """Each weir_parameter of a row of the library's table, by its keyword."""
    return {text(one.name).replace("-", "_"): one for one in row.parameters if one.name}


def choices_of(parameter: Any) -> dict[str, int]:
    every = (parameter.choices[number] for number in itertools.count())
    return {text(one.name): one.value for one in itertools.takewhile(lambda one: one.name, every)}


def annotation_of(parameter: Any) -> Any:
    if parameter.takes == lib.WEIR_TAKES_CHOICE:
        return Literal[tuple(choices_of(parameter))] | None
    if parameter.takes == lib.WEIR_TAKES_NOTHING:
        return bool | None
    return int | None if parameter.takes == lib.WEIR_TAKES_INTEGER else float | None


def _named_by(enumeration: str, prefix: str) -> dict[str, int]:
    elements = ffi.typeof(enumeration).relements.items()
    return {
        name.removeprefix(prefix).lower().replace("_", "-"): value
        for name, value in sorted(elements, key=lambda element: element[1])
        if not name.endswith(("_DEFAULT", "_NUMBERED"))
    }


def _export_formats() -> dict[str, int]:
    formats = _named_by("weir_export_format", "WEIR_EXPORT_")
    return {name.replace("matrix-market", "mtx"): value for name, value in formats.items()}


CHOICES: dict[str, dict[str, int]] = {
    "io": _named_by("weir_io", "WEIR_IO_"),
    "simd": _named_by("weir_simd", "WEIR_SIMD_"),
    "device": _named_by("weir_device_choice", "WEIR_DEVICE_"),
    "duplicates": _named_by("weir_duplicates", "WEIR_DUPLICATES_"),
    "order": _named_by("weir_order", "WEIR_ORDER_"),
    "output_format": _named_by("weir_format", "WEIR_"),
    "format": _export_formats(),
    "direction": {
        name.partition("-")[0]: value for name, value in _named_by("weir_along", "WEIR_").items()
    },
    "precision": {"f64": False, "f32": True},
}
