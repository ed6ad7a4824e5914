"""Exports the network of topics as VOSviewer's JSON, or as GraphML for Gephi and Cytoscape."""

import io
import math
import re
from typing import Any

from ucphrase_index._base import jsonio
from ucphrase_index._maps.network import TopicNetwork
from ucphrase_index._trends.changes import Change

_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_vosviewer(network: TopicNetwork) -> bytes:
    """Return the network as VOSviewer's JSON.

    Each topic's score is the log2 of its growth, which VOSviewer's overlay view shows as colour.
    """
    items = [
        {
            "id": number,
            "label": node.label,
            "x": node.x,
            "y": -node.y,
            "cluster": node.cluster + 1,
            "weights": {"Documents": node.documents},
            **_vosviewer_change(node.change),
        }
        for number, node in enumerate(network.nodes, 1)
    ]
    links = [{"source_id": a + 1, "target_id": b + 1, "strength": n} for a, b, n in network.links]
    clusters = [
        {"cluster": n, "label": cluster.name} for n, cluster in enumerate(network.clusters, 1)
    ]
    return jsonio.dumps({"network": {"items": items, "links": links, "clusters": clusters}}) + b"\n"


def _vosviewer_change(change: Change | None) -> dict[str, Any]:
    if not change:
        return {}
    growth = round(math.log2(change.ratio), 3)
    return {"description": change.wording, "scores": {"Growth": growth}}


def to_graphml(network: TopicNetwork) -> bytes:
    """Return the network as GraphML. Its y axis points up, and its clusters count from 1."""
    import networkx as nx

    graph = nx.Graph()
    for number, node in enumerate(network.nodes):
        cluster, change = network.clusters[node.cluster], node.change
        graph.add_node(
            f"n{number}",
            label=_ILLEGAL_IN_XML.sub("", node.label),
            key=_ILLEGAL_IN_XML.sub("", node.key),
            documents=node.documents,
            cluster=node.cluster + 1,
            cluster_name=_ILLEGAL_IN_XML.sub("", cluster.name),
            x=node.x,
            y=-node.y,
            **({"area": _ILLEGAL_IN_XML.sub("", cluster.area)} if cluster.area else {}),
            **({"growth": change.ratio, "change": change.wording} if change else {}),
        )
    graph.add_weighted_edges_from((f"n{a}", f"n{b}", count) for a, b, count in network.links)
    nx.write_graphml_xml(graph, output := io.BytesIO(), named_key_ids=True)
    return output.getvalue()


EXPORTS = {"vosviewer": to_vosviewer, "graphml": to_graphml}
