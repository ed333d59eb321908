"""Graph algorithms streamed from disk, within a memory budget.

    ranks = weir.pagerank("links/", memory="2G")     # any algorithm, on any source
    with weir.load(frame, directed=False) as graph:  # or load once, and run many
        hops = graph.bfs(source="Rome")
    hops.to_pandas()

`weir.algorithms` names the algorithms. Each is a function here, and a method of `Graph`.
Keywords are the options of the `weir` command.
"""

from typing import TYPE_CHECKING

from . import _algorithms
from ._graph import Graph, load, one_shot
from ._library import lib, text
from ._messages import ConvergenceError, WeirWarning
from ._result import Result

__version__: str = text(lib.weir_version())
algorithms: tuple[str, ...] = tuple(_algorithms.TABLE)

__all__ = ["ConvergenceError", "Graph", "Result", "WeirWarning", "algorithms", "load"]

if TYPE_CHECKING:
    from ._graph import Function

    def __getattr__(name: str) -> Function: ...

else:
    for _exported in (ConvergenceError, Graph, Result, WeirWarning, load):
        _exported.__module__ = __name__
    globals().update({name: one_shot(row) for name, row in _algorithms.TABLE.items()})
    __all__ += algorithms
