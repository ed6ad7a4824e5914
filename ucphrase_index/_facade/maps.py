"""`map`: the network of a collection's topics, as a table or for another tool."""

from typing import Any

from ucphrase_index._base.errors import UsageError
from ucphrase_index._facade.handle import OpenIndex
from ucphrase_index._maps.exports import EXPORTS
from ucphrase_index._maps.network import MAX_TOPICS, TopicNetwork, build_network

__all__ = ["EXPORTS", "cluster_rows", "network_of"]


def network_of(
    index: OpenIndex, top: int, facet: str | None, date_field: str | None
) -> TopicNetwork:
    if not 1 <= top <= MAX_TOPICS:
        raise UsageError(f"`top` must be from 1 to {MAX_TOPICS}.")
    return build_network(index.collection(date_field), top, facet)


def cluster_rows(network: TopicNetwork) -> list[dict[str, Any]]:
    rows = []
    for number, (name, *_) in enumerate(network.clusters):
        nodes = [node for node in network.nodes if node.cluster == number]
        growing = [node.label for node in nodes if node.is_changing and (node.growth or 0) > 1]
        rows.append(
            {"cluster": name, "members": [node.label for node in nodes], "growing": growing}
        )
    return rows
