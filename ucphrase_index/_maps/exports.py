"""Exports the network of topics as VOSviewer's JSON, or as GraphML for Gephi and Cytoscape."""

import io
import math
import re

from ucphrase_index._base import jsonio
from ucphrase_index._maps.network import TopicNetwork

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
            **({"scores": {"Growth": round(math.log2(node.growth), 3)}} if node.growth else {}),
        }
        for number, node in enumerate(network.nodes, 1)
    ]
    links = [{"source_id": a + 1, "target_id": b + 1, "strength": n} for a, b, n in network.links]
    clusters = [
        {"cluster": n, "label": cluster.name} for n, cluster in enumerate(network.clusters, 1)
    ]
    return jsonio.dumps({"network": {"items": items, "links": links, "clusters": clusters}}) + b"\n"


def to_graphml(network: TopicNetwork) -> bytes:
    """Return the network as GraphML. Its y axis points up, and its clusters count from 1."""
    import networkx as nx

    graph = nx.Graph()
    for number, node in enumerate(network.nodes):
        graph.add_node(
            f"n{number}",
            label=_ILLEGAL_IN_XML.sub("", node.label),
            key=_ILLEGAL_IN_XML.sub("", node.key),
            documents=node.documents,
            cluster=node.cluster + 1,
            cluster_name=_ILLEGAL_IN_XML.sub("", network.clusters[node.cluster].name),
            x=node.x,
            y=-node.y,
            **({} if node.growth is None else {"growth": node.growth}),
        )
    graph.add_weighted_edges_from((f"n{a}", f"n{b}", count) for a, b, count in network.links)
    nx.write_graphml_xml(graph, output := io.BytesIO(), named_key_ids=True)
    return output.getvalue()


EXPORTS = {"vosviewer": to_vosviewer, "graphml": to_graphml}
