"""Runs the tutorial, and the Python of the README and the manual, as they are written."""

import doctest
import os
import re
import runpy
import subprocess
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import ROOT

import weir


def blocks(page: str) -> list[tuple[str, str]]:
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def test_the_tutorial_shows_its_real_output() -> None:
    pytest.importorskip("duckdb")
    pytest.importorskip("pandas")
    runpy.run_path(str(ROOT / "docs/tutorial_data.py"), run_name="__main__")
    runner, names, commands = doctest.DocTestRunner(), dict[str, Any](), 0
    for language, text in blocks("docs/tutorial.md"):
        if language == "pycon":
            session = doctest.DocTestParser().get_doctest(text, names, "tutorial", None, None)
            assert runner.run(session, clear_globs=False).failed == 0
            names = session.globs
        elif language == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                said = subprocess.check_output(
                    line, shell=True, stderr=subprocess.STDOUT, text=True
                )
                assert said == shown
                commands += 1
    assert commands >= 3 and runner.tries >= 10


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page: str) -> None:
    frame = pytest.importorskip("pandas").DataFrame({"a": ["Rome"], "b": ["Pisa"]})
    os.mkdir("links")
    pq.write_table(pa.table({"source": [1], "target": [2]}), "links/part-0.parquet")
    examples = [text for language, text in blocks(page) if language == "python"]
    assert examples
    for example in examples:
        if "backend=" in example and "weir" not in pytest.importorskip("networkx").config.backends:
            pytest.skip("weir is not installed, so NetworkX cannot find it")
        exec(example, {"frame": frame})


def test_a_real_road_map_gives_its_known_answer() -> None:
    if "WEIR_TEST_DATA" not in os.environ:
        pytest.skip("WEIR_TEST_DATA is not set")
    data = Path(os.environ["WEIR_TEST_DATA"])
    header, *rows = (line.split("\t") for line in (data / "expected.tsv").read_text().splitlines())
    known = next(dict(zip(header, row, strict=True)) for row in rows if "rome99" in row[0])
    distances = weir.sssp(data / "dimacs/rome99.gr", source=known["source"])
    assert distances.to_numpy().max() == float(known["farthest"])
