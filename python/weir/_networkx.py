"""The NetworkX backend. Each function has NetworkX's name, arguments, answers and exceptions, and
raises NotImplementedError for what it cannot match. NetworkX then uses its own code, unless this
backend was asked for by name.

A vertex's id is its node's place in the graph, so any nodes will do, and weak components come in
the order of their first nodes.
"""

import bisect
import functools
import math
import numbers
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any, Literal

import networkx as nx
import pyarrow as pa

from ._graph import Graph, load
from ._result import Result

Node = Any
Direction = Literal["out", "in"]
_SMALL = 1000  # nodes, below which starting weir takes longer than NetworkX's own answer
_MOST_STORES = 4  # in the process, since each holds a descriptor, threads and a budget

_Key = tuple[Any, bool]  # of a graph's store: the weight, and whether it has parallel edges
_recent: list[tuple["weakref.ref[Converted]", _Key]] = []  # the least recently used comes first
_recent_lock = threading.Lock()


class Converted:
    """NetworkX keeps this until the graph changes. It makes each store when it is first needed."""

    __networkx_backend__ = "weir"

    def __init__(self, original: Any) -> None:
        self.original = original
        self._stores: dict[_Key, Graph] = {}
        self._integral: dict[Any, bool] = {}

    def __reduce__(self) -> tuple[Any, ...]:  # as part of its graph, which is then half made
        return Converted, (None,), {"original": self.original}

    def is_directed(self) -> bool:
        return bool(self.original.is_directed())

    def is_multigraph(self) -> bool:
        return bool(self.original.is_multigraph())

    @functools.cached_property
    def nodes(self) -> list[Node]:
        return list(self.original)

    @functools.cached_property
    def _ids(self) -> dict[Node, int]:
        return {node: place for place, node in enumerate(self.nodes)}

    def id(self, node: Node, missing: Exception) -> int:
        if node not in self.original:
            raise missing
        return self._ids[node]

    def _weights(self, weight: Any) -> Any:
        if callable(weight):
            raise NotImplementedError("weir cannot call a function for each weight")
        weights = [value for _, _, value in self.original.edges(data=weight, default=1)]
        kinds = set(map(type, weights))
        if not all(issubclass(kind, numbers.Integral | float) for kind in kinds):
            raise NotImplementedError("weir's weights are integers or floats")
        self._integral[weight] = all(issubclass(kind, numbers.Integral) for kind in kinds)
        bound = 2**53 if self._integral[weight] else 1e300  # so that sums are exact, or finite
        if not all(0 <= one < bound for one in weights) or sum(map(float, weights)) >= bound:
            raise NotImplementedError("weir's weights are not negative, and have a bounded sum")
        return pa.array(map(float, weights), pa.float64(), size=len(weights))

    def store(self, weight: Any = None, repeats: bool = False) -> Graph:
        """Without `repeats`, parallel edges become the lightest of them."""
        key = weight, repeats and self.is_multigraph()
        store = self._stores.get(key)
        if store is None:
            ids, edges = self._ids, self.original.edges
            ends = pa.array([ids[node] for edge in edges() for node in edge], pa.int64())
            columns = (ends[0::2], ends[1::2], *([] if weight is None else [self._weights(weight)]))
            store = load(
                columns,
                columns=range(1, len(columns) + 1),
                vertices=range(len(ids)),
                directed=self.is_directed(),
                duplicates="keep" if key[1] else "min",
            )
        self._keep(key, store)
        return store

    def _keep(self, key: _Key, store: Graph) -> None:
        """In place of the least recently used. A call that is using that one still has it."""
        entry = weakref.ref(self), key
        with _recent_lock:
            self._stores[key] = store
            _recent[:] = [*(other for other in _recent if other[0]() and other != entry), entry]
            if len(_recent) > _MOST_STORES:
                reference, oldest = _recent.pop(0)
                if owner := reference():
                    del owner._stores[oldest]

    def search(self, weight: Any, **options: Any) -> tuple[Result, Callable[[Any], Any]]:
        """And what gives a distance the type that NetworkX would."""
        if weight is None:
            return self.store().bfs(**options), int
        return self.store(weight).sssp(**options), int if self._integral[weight] else float


def convert_from_nx(graph: Any, *_: object, **__: object) -> Converted:
    if hasattr(graph, "_graph"):  # a view, whose cache outlives changes to the graph behind it
        graph.__networkx_cache__ = None  # which is how NetworkX is told to keep nothing
    return Converted(graph)


def convert_to_nx(value: Any, *_: object, **__: object) -> Any:
    return value.original if isinstance(value, Converted) else value


def should_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """Asked only when the choice of a backend is left to NetworkX."""
    if name.endswith("degree_centrality"):
        return "NetworkX has the degrees already"
    graph = args[0] if args else kwargs["G"]
    return len(convert_to_nx(graph)) >= _SMALL or "the graph is small"


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    return True


def _values(result: Result) -> list[Any]:
    return list(result.to_arrow()[result.column].to_pylist())


# ---- Link analysis and cores ----


def pagerank(
    G: Converted,
    alpha: float = 0.85,
    personalization: Any = None,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Any = None,
    weight: Any = "weight",
    dangling: Any = None,
) -> dict[Node, float]:
    """NetworkX stops at the first plain step that changes the ranks by less than n × tol. The
    change only falls, so a search over the number of steps finds that very step."""
    if not G.nodes:
        return {}
    if nstart is not None or dangling is not None or not 0 <= alpha <= 1:
        raise NotImplementedError("weir takes no nstart or dangling, and an alpha from 0 to 1")
    seeds = None
    if personalization is not None:
        shares = (float(personalization.get(node, 0)) for node in G.nodes)
        seeds = {place: share for place, share in enumerate(shares) if share}
        if not all(0 < share < math.inf for share in seeds.values()):
            raise NotImplementedError("weir's personalization is finite and not negative")
        if not seeds:
            raise ZeroDivisionError
    store = G.store(weight, repeats=True)

    def after(steps: int) -> Result:
        return store.pagerank(
            iterations=steps, damping=alpha, personalize=seeds, weighted=store.weighted
        )

    def settles(steps: int) -> bool:
        return steps > 0 and after(steps)._residual < len(G.nodes) * tol

    too_few, enough = 0, min(1, max_iter)
    while not settles(enough):
        if enough >= max_iter:
            raise nx.PowerIterationFailedConvergence(max_iter)
        too_few, enough = enough, min(2 * enough, max_iter)
    steps = bisect.bisect_left(range(enough), True, too_few + 1, key=settles)
    return dict(zip(G.nodes, _values(after(steps)), strict=True))


def _degree_shares(G: Converted, direction: Literal["out", "in", "both"]) -> dict[Node, float]:
    if len(G.nodes) <= 1:
        return dict.fromkeys(G.nodes, 1)
    share, degrees = 1 / (len(G.nodes) - 1), G.store(repeats=True).degree(direction=direction)
    return {node: count * share for node, count in zip(G.nodes, _values(degrees), strict=True)}


def degree_centrality(G: Converted) -> dict[Node, float]:
    return _degree_shares(G, "both")


def in_degree_centrality(G: Converted) -> dict[Node, float]:
    return _degree_shares(G, "in")


def out_degree_centrality(G: Converted) -> dict[Node, float]:
    return _degree_shares(G, "out")


def core_number(G: Converted) -> dict[Node, int]:
    if G.is_directed():
        raise NotImplementedError("weir counts two opposite edges as one, and NetworkX as two")
    if any(node in neighbours for node, neighbours in G.original.adjacency()):
        raise nx.NetworkXNotImplemented("Input graph has self loops, so it has no core numbers")
    return dict(zip(G.nodes, _values(G.store().kcore()), strict=True))


# ---- Triangles ----


def _around(G: Converted, algorithm: str, nodes: Any, weight: Any = None) -> Any:
    """For one node, some, or all."""
    if G.is_directed() or G.is_multigraph() or weight is not None:
        raise NotImplementedError("weir matches this only on a Graph, and without weights")
    values = dict(zip(G.nodes, _values(getattr(G.store(), algorithm)()), strict=True))
    if nodes in G.original:
        return values[nodes]
    return {node: values[node] for node in G.original.nbunch_iter(nodes)}


def triangles(G: Converted, nodes: Any = None) -> Any:
    return _around(G, "triangles", nodes)


def clustering(G: Converted, nodes: Any = None, weight: Any = None) -> Any:
    return _around(G, "lcc", nodes, weight)


def average_clustering(
    G: Converted, nodes: Any = None, weight: Any = None, count_zeros: bool = True
) -> float:
    counted = [one for one in clustering(G, nodes, weight).values() if one or count_zeros]
    return float(sum(counted) / len(counted))


# ---- Centrality ----


def betweenness_centrality(
    G: Converted,
    k: Any = None,
    normalized: bool = True,
    weight: Any = None,
    endpoints: bool = False,
    seed: Any = None,
) -> dict[Node, float]:
    if k is not None or weight is not None or endpoints:
        raise NotImplementedError("weir draws other samples, and counts no weights or endpoints")
    others = len(G.nodes) - 1
    pairs = others * (others - 1) / (1 if G.is_directed() else 2)
    scale = pairs if normalized and others > 1 else 1
    values = _values(G.store().betweenness())
    return {node: value / scale for node, value in zip(G.nodes, values, strict=True)}


# ---- Components. NetworkX has checked the graph's direction already. ----


def _groups(G: Converted, labels: list[int]) -> dict[int, set[Node]]:
    groups: dict[int, set[Node]] = {}
    for node, label in zip(G.nodes, labels, strict=True):
        groups.setdefault(label, set()).add(node)
    return groups


def _count(G: Converted, algorithm: str) -> int:
    return int(getattr(G.store(), algorithm)()._top(1)[1])


def _is_one(G: Converted, algorithm: str) -> bool:
    if not G.nodes:
        raise nx.NetworkXPointlessConcept("Connectivity is undefined for the null graph.")
    return _count(G, algorithm) == 1


def connected_components(G: Converted) -> Iterator[set[Node]]:
    yield from _groups(G, _values(G.store().wcc())).values()


def number_connected_components(G: Converted) -> int:
    return _count(G, "wcc")


def is_connected(G: Converted) -> bool:
    return _is_one(G, "wcc")


def node_connected_component(G: Converted, n: Node) -> set[Node]:
    return set(_lengths(G, G.id(n, KeyError(n))))


weakly_connected_components = connected_components
number_weakly_connected_components = number_connected_components
is_weakly_connected = is_connected


def strongly_connected_components(G: Converted) -> Iterator[set[Node]]:
    """Programs rely on NetworkX's order, in which a depth-first search finishes them."""
    labels = _values(G.store().scc())
    groups, unseen = _groups(G, labels), dict(zip(G.nodes, labels, strict=True))
    successors = dict(G.original.adjacency())
    # For each node on the path: its successors to come, and its component if it came first.
    path: list[tuple[Iterator[Node], set[Node] | None]] = [(iter(G.nodes), None)]
    while path:
        for node in path[-1][0]:
            if node in unseen:
                path.append((iter(successors[node]), groups.pop(unseen.pop(node), None)))
                break
        else:
            if finished := path.pop()[1]:
                yield finished


def number_strongly_connected_components(G: Converted) -> int:
    return _count(G, "scc")


def is_strongly_connected(G: Converted) -> bool:
    return _is_one(G, "scc")


# ---- Communities ----


def leiden_communities(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Any = None,
) -> list[set[Node]]:
    """NetworkX has refused a directed graph already, and has made the seed a generator."""
    if max_level is not None or not 0 < resolution < math.inf:
        raise NotImplementedError("weir takes no max_level, and a resolution above 0")
    if not G.nodes:
        return []
    store = G.store(weight, repeats=True)
    found = store.leiden(resolution=resolution, weighted=store.weighted, seed=seed.getrandbits(32))
    return list(_groups(G, _values(found)).values())


# ---- Shortest paths ----


def _end(G: Converted, role: str, node: Node) -> int:
    return G.id(node, nx.NodeNotFound(f"{role} {node} is not in G"))


def _lengths(
    G: Converted,
    source: int | list[int],
    weight: Any = None,
    cutoff: Any = None,
    direction: Direction = "out",
) -> dict[Node, Any]:
    """Nearest first."""
    sources = source if isinstance(source, list) else [source]
    limit = math.inf if cutoff is None else cutoff
    within = float(max(limit, 0)) if limit < sys.float_info.max else None
    result, typed = G.search(weight, sources=sources, within=within, direction=direction)
    reached = result.top(len(result)).to_dict().items()
    others = {G.nodes[vertex]: typed(far) for vertex, far in reached if far <= limit}
    return {**{G.nodes[vertex]: 0 for vertex in sources}, **others}


def _whole(cutoff: Any) -> Any:
    """NetworkX takes one more hop as long as the last fell short of the cutoff."""
    return cutoff if cutoff is None or math.isinf(cutoff) else math.ceil(cutoff)


def _between(G: Converted, source: Node, target: Node, weight: Any, path: bool) -> Any:
    """A shortest path, or only its length."""
    start, no_path = _end(G, "Source", source), nx.NetworkXNoPath(f"No path to {target}.")
    end = G.id(target, no_path)
    ends = {"source": start, "target": end} if path else {"pairs": [(start, end)]}
    result, typed = G.search(weight, **ends)
    rows = result.to_dict()
    length = list(rows.values())[-1]
    if length is None or math.isinf(length):
        raise no_path
    return [G.nodes[vertex] for vertex in rows] if path else typed(length)


def single_source_shortest_path_length(
    G: Converted, source: Node, cutoff: Any = None
) -> dict[Node, int]:
    return _lengths(G, _end(G, "Source", source), None, _whole(cutoff))


def single_target_shortest_path_length(
    G: Converted, target: Node, cutoff: Any = None
) -> dict[Node, int]:
    return _lengths(G, _end(G, "Target", target), None, _whole(cutoff), "in")


def single_source_dijkstra_path_length(
    G: Converted, source: Node, cutoff: Any = None, weight: Any = "weight"
) -> dict[Node, Any]:
    return _lengths(G, _end(G, "Source", source), weight, cutoff)


def multi_source_dijkstra_path_length(
    G: Converted, sources: Any, cutoff: Any = None, weight: Any = "weight"
) -> dict[Node, Any]:
    if not sources:
        raise ValueError("sources must not be empty")
    if iter(sources) is sources:
        raise NotImplementedError("NetworkX uses up an iterator of sources before it searches")
    return _lengths(G, [_end(G, "Node", source) for source in sources], weight, cutoff)


def single_source_bellman_ford_path_length(
    G: Converted, source: Node, weight: Any = "weight"
) -> dict[Node, Any]:
    return _lengths(G, _end(G, "Source", source), weight)


def all_pairs_dijkstra_path_length(
    G: Converted, cutoff: Any = None, weight: Any = "weight"
) -> Iterator[tuple[Node, dict[Node, Any]]]:
    G.store(weight)  # to decline now, while NetworkX can still take over
    return ((node, _lengths(G, place, weight, cutoff)) for place, node in enumerate(G.nodes))


def all_pairs_shortest_path_length(
    G: Converted, cutoff: Any = None
) -> Iterator[tuple[Node, dict[Node, int]]]:
    return all_pairs_dijkstra_path_length(G, _whole(cutoff), None)


def dijkstra_path_length(G: Converted, source: Node, target: Node, weight: Any = "weight") -> Any:
    return _between(G, source, target, weight, path=False)


def dijkstra_path(G: Converted, source: Node, target: Node, weight: Any = "weight") -> list[Node]:
    return list(_between(G, source, target, weight, path=True))


bellman_ford_path_length = dijkstra_path_length


def _check_method(method: str) -> None:
    if method not in ("dijkstra", "bellman-ford"):
        raise ValueError(f"method not supported: {method}")


def shortest_path_length(
    G: Converted,
    source: Node = None,
    target: Node = None,
    weight: Any = None,
    method: str = "dijkstra",
) -> Any:
    _check_method(method)
    if source is None and target is None:
        return all_pairs_dijkstra_path_length(G, None, weight)
    if target is None:
        return _lengths(G, _end(G, "Source", source), weight)
    if source is None:
        return _lengths(G, _end(G, "Target", target), weight, None, "in")
    if weight is None:
        _end(G, "Target", target)
    return _between(G, source, target, weight, path=False)


def shortest_path(
    G: Converted,
    source: Node = None,
    target: Node = None,
    weight: Any = None,
    method: str = "dijkstra",
) -> list[Node]:
    _check_method(method)
    if source is None or target is None:
        raise NotImplementedError("weir gives a path only between two given nodes")
    if weight is None or method == "dijkstra":
        _end(G, "Target", target)
    return dijkstra_path(G, source, target, weight)


def has_path(G: Converted, source: Node, target: Node) -> bool:
    if source is None or target is None:
        raise NotImplementedError("weir needs both ends")
    try:
        shortest_path_length(G, source, target)
    except nx.NetworkXNoPath:
        return False
    return True


def _reach(G: Converted, source: Node, direction: Direction) -> set[Node]:
    start = G.id(source, nx.NetworkXError(f"The node {source} is not in the graph."))
    return _lengths(G, start, direction=direction).keys() - {source}


def descendants(G: Converted, source: Node) -> set[Node]:
    return _reach(G, source, "out")


def ancestors(G: Converted, source: Node) -> set[Node]:
    return _reach(G, source, "in")
