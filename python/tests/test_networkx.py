"""The backend against NetworkX itself, on seeded graphs of each class."""

import copy
import os
import pickle
import random
from collections.abc import Iterator
from typing import Any

import pytest

nx = pytest.importorskip("networkx")
pytest.importorskip("scipy")
if "weir" not in nx.config.backends:
    pytest.skip("weir is not installed, so NetworkX cannot find it", allow_module_level=True)
pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs")


def random_graph(seed: int) -> Any:
    """With loops, lone nodes, weights of 0 and none, and nodes of mixed types."""
    chance = random.Random(seed)
    graph = (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)[seed % 4]()
    nodes = [chance.choice((n, -n, str(n), (n, n))) for n in range(1, 25)]
    graph.add_nodes_from(nodes)
    for _ in range(chance.randrange(15, 60)):
        weight = chance.randrange(5) * (1 if seed % 8 < 4 else 0.37)
        graph.add_edge(*chance.choices(nodes, k=2), **({"weight": weight} if weight != 4 else {}))
    return graph


def outcome(name: str, *arguments: object, **options: object) -> Any:
    try:
        answer = getattr(nx, name)(*arguments, **options)
        return list(answer) if isinstance(answer, Iterator) else answer
    except (nx.NetworkXException, KeyError, ZeroDivisionError) as failure:
        return type(failure)


@pytest.mark.parametrize("seed", range(8))
def test_answers_and_exceptions_are_networkxs(seed: int) -> None:
    graph = random_graph(seed)
    first, second = list(graph)[:2]
    calls: list[tuple[Any, ...]] = [
        ("connected_components",),
        ("weakly_connected_components",),
        ("number_strongly_connected_components",),
        ("strongly_connected_components",),
        ("is_connected",),
        ("degree_centrality",),
        ("in_degree_centrality",),
        ("out_degree_centrality",),
        ("single_source_shortest_path_length", first, 1.5),
        ("single_source_dijkstra_path_length", first, 3),
        ("multi_source_dijkstra_path_length", {first, second}),
        ("multi_source_dijkstra_path_length", [first, second], 2),
        ("multi_source_dijkstra_path_length", [first, second], -1),
        ("multi_source_dijkstra_path_length", [first, "absent"]),
        ("shortest_path_length", None, first, "weight"),
    ]
    for end in (first, second, "absent"):
        calls += [(name, end) for name in ("descendants", "ancestors", "node_connected_component")]
        for name in ("has_path", "dijkstra_path_length", "shortest_path_length"):
            calls += [(name, first, end), (name, end, second)]
    for name, *arguments in calls:
        ours = outcome(name, graph, *arguments, backend="weir")
        assert ours == outcome(name, graph, *arguments), (name, arguments)

    for options in (
        {},
        {"weight": None, "tol": 1e-3},
        {"personalization": {first: 2, "absent": 1}},
    ):
        ranks = nx.pagerank(graph, backend="weir", **options)
        assert ranks == pytest.approx(nx.pagerank(graph, **options), abs=1e-14)
    for scaled in (True, False):
        between = nx.betweenness_centrality(graph, normalized=scaled, backend="weir")
        assert between == pytest.approx(nx.betweenness_centrality(graph, normalized=scaled))
    simple = nx.Graph(graph)
    for name in ("triangles", "clustering"):
        for nodes in (None, first, [second, "absent"], 0):
            assert outcome(name, simple, nodes, backend="weir") == outcome(name, simple, nodes)
    assert nx.average_clustering(simple, backend="weir") == nx.average_clustering(simple)
    simple.remove_edges_from(list(nx.selfloop_edges(simple)))
    assert nx.core_number(simple, backend="weir") == nx.core_number(simple)


@pytest.mark.parametrize("seed", [0, 2, 4, 6])
@pytest.mark.parametrize("weight", [None, "weight"])
def test_leiden_is_as_good_as_networkxs_louvain(seed: int, weight: str | None) -> None:
    graph, community = random_graph(seed), nx.community
    options = {"weight": weight, "resolution": 1.5}
    found = community.leiden_communities(graph, **options, seed=seed, backend="weir")
    assert all(nx.is_connected(graph.subgraph(members)) for members in found)
    theirs = community.louvain_communities(graph, **options, seed=seed)
    least = 0.99 * community.modularity(graph, theirs, **options)
    assert community.modularity(graph, found, **options) >= least


@pytest.mark.parametrize("weight", [-1, None, float("nan"), float("inf"), 2**60, 10**400, 1j])
def test_weights_that_would_give_another_answer_are_declined(weight: object) -> None:
    graph = nx.DiGraph([(0, 1, {"weight": weight})])
    with pytest.raises(NotImplementedError):
        nx.single_source_dijkstra_path_length(graph, 0, backend="weir")


def test_a_graph_can_still_be_changed_copied_and_pickled() -> None:
    graph = nx.path_graph(3)
    assert nx.is_connected(graph, backend="weir")
    for twin in (pickle.loads(pickle.dumps(graph)), copy.deepcopy(graph)):
        assert nx.is_connected(twin, backend="weir")
        twin.add_node(9)
        assert not nx.is_connected(twin, backend="weir")


def test_live_graphs_do_not_each_hold_a_descriptor() -> None:
    graphs, held = [nx.path_graph(size) for size in range(2, 14)], []
    for graph in graphs * 2:
        assert list(nx.connected_components(graph, backend="weir")) == [set(graph)]
        held.append(len(os.listdir("/proc/self/fd")))
    assert held[-1] <= held[5]


def test_a_view_follows_the_graph_behind_it() -> None:
    graph = nx.path_graph(3, nx.DiGraph)
    views = [graph.subgraph(range(3)), graph.reverse(copy=False), graph.to_undirected(as_view=True)]
    for edge in ((0, 1), (2, 0), (1, 9)):
        graph.add_edge(*edge)
        for view in views:
            assert nx.descendants(view, 1, backend="weir") == nx.descendants(view, 1)
            assert nx.descendants(view, 2, backend="weir") == nx.descendants(view, 2)
