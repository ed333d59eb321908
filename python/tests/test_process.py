"""Living in a Python process: threads, Ctrl-C, progress and the collector."""

import gc
import io
import itertools
import os
import signal
import sys
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow as pa
import pytest
from support import random_edges

import weir
from weir import _progress

EDGES = random_edges()
ENDLESS = 2**26  # iterations, which take minutes


class Terminal(io.StringIO):
    """Presses Ctrl-C when it is first written to."""

    def isatty(self) -> bool:
        return True

    def write(self, text: str) -> int:
        written = super().write(text)
        if self.tell() == written:
            threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()
        return written


def descriptors() -> int:
    gc.collect()
    return len(os.listdir("/proc/self/fd"))


def test_progress_shows_and_ctrl_c_stops_a_run(monkeypatch: pytest.MonkeyPatch) -> None:
    """Another Python thread sends the signal, as it could not if the run held the GIL."""
    terminal, graph = Terminal(), weir.load(EDGES)
    monkeypatch.setattr(_progress, "_PATIENCE", 0)
    monkeypatch.setattr(sys, "stderr", terminal)
    with pytest.raises(KeyboardInterrupt):
        graph.pagerank(iterations=ENDLESS)
    assert terminal.getvalue().startswith("\rPageRank: ") and terminal.getvalue().endswith(" \r")
    assert graph.pagerank().to_dict() == weir.pagerank(EDGES).to_dict()


def test_ctrl_c_stops_a_stalled_producer_and_leaves_nothing() -> None:
    def stall() -> Any:
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(120)

    schema = pa.schema({"source": pa.int64(), "target": pa.int64()})
    with pytest.raises(KeyboardInterrupt):
        weir.load(pa.RecordBatchReader.from_batches(schema, iter(stall, None)), save="half.weir")
    assert os.listdir() == []


def test_a_notebook_gets_one_bar_which_then_goes(monkeypatch: pytest.MonkeyPatch) -> None:
    shown: list[str] = []

    def display(forms: dict[str, str], **_: object) -> object:
        shown.append(forms["text/html"])
        return types.SimpleNamespace(update=display)

    shell = types.SimpleNamespace(kernel=None)
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=display))
    monkeypatch.setattr(_progress, "_PATIENCE", 0)
    progress = _progress.Progress()
    progress.show("reading", 0.25)
    progress.clear()
    assert shown == ['<progress value="0.250"></progress> reading: 25%', ""]


def test_objects_go_in_any_order_and_take_their_files() -> None:
    expected = weir.wcc(EDGES).top(1).to_arrow()
    before = descriptors()
    for order in itertools.permutations(("graph", "result", "top", "stream")):
        held: dict[str, Any] = {"graph": weir.load(EDGES)}
        held["result"] = held["graph"].wcc()
        held["top"] = held["result"].top(1)
        held["stream"] = pa.RecordBatchReader.from_stream(held["top"])
        for name in order[:-1]:
            del held[name]
        if order[-1] in ("top", "stream"):
            assert pa.RecordBatchReader.from_stream(held[order[-1]]).read_all() == expected
        held["cycle"] = held
    del held
    assert descriptors() == before


def test_threads_share_a_graph_while_results_are_collected() -> None:
    graph = weir.load(EDGES)
    expected = [graph.bfs(source=source).to_dict() for source in range(20)]
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(lambda source: graph.bfs(source=source).to_dict(), range(20))) == expected
        )


def test_a_closed_graph_says_so() -> None:
    with weir.load(EDGES) as graph:
        graph.verify()
    with pytest.raises(ValueError, match="closed"):
        graph.wcc()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_is_told_to_load_its_own() -> None:
    graph = weir.load(EDGES)
    graph.wcc()
    if (child := os.fork()) == 0:
        try:
            with pytest.raises(RuntimeError, match="fork"):
                graph.wcc()
            graph.close()
            os._exit(0 if len(weir.wcc(EDGES)) == 60 else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
