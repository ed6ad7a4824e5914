"""The network for other tools: VOSviewer's JSON, and GraphML for Gephi or Cytoscape."""

import math
import re
from typing import Any
from xml.etree import ElementTree

from ucphrase_index._base import jsonio
from ucphrase_index._maps.network import Network

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NODE_KEYS = {
    "label": "string",
    "key": "string",
    "documents": "int",
    "cluster": "int",
    "cluster_name": "string",
    "growth": "double",
    "x": "double",
    "y": "double",
}


def to_vosviewer(network: Network) -> bytes:
    """Its overlay view colours by the score, which is the log2 of the growth."""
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
    clusters = [{"cluster": n, "label": own.name} for n, own in enumerate(network.clusters, 1)]
    return jsonio.dumps({"network": {"items": items, "links": links, "clusters": clusters}}) + b"\n"


def to_graphml(network: Network) -> bytes:
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, keys in (("node", _NODE_KEYS), ("edge", {"weight": "int"})):
        for name, kind in keys.items():
            about = {"id": name, "for": owner, "attr.name": name, "attr.type": kind}
            ElementTree.SubElement(root, "key", about)
    graph = ElementTree.SubElement(root, "graph", edgedefault="undirected")

    def add(tag: str, about: dict[str, str], values: dict[str, Any]) -> None:
        element = ElementTree.SubElement(graph, tag, about)
        for name, value in values.items():
            if value is not None:
                ElementTree.SubElement(element, "data", key=name).text = _NOT_XML.sub(
                    "", str(value)
                )

    for number, node in enumerate(network.nodes):
        own = node._asdict() | {"cluster": node.cluster + 1, "y": -node.y}
        own["cluster_name"] = network.clusters[node.cluster].name
        add("node", {"id": f"n{number}"}, {name: own[name] for name in _NODE_KEYS})
    for source, target, documents in network.links:
        add("edge", {"source": f"n{source}", "target": f"n{target}"}, {"weight": documents})
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


EXPORTS = {"vosviewer": to_vosviewer, "graphml": to_graphml}
