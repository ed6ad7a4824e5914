"""The network of topics as the API gives it: checked options in, plain clusters out."""

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.reading import MapOptions
from ucphrase_index._base.results import TopicCluster
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._maps.network import MAX_TOPICS, TopicNetwork, build_network


def network_of(collection: Collection, options: MapOptions) -> TopicNetwork:
    if not 1 <= options.top <= MAX_TOPICS:
        raise UsageError(f"`top` must be from 1 to {MAX_TOPICS}.")
    return build_network(collection, options.top, options.facet)


def topic_clusters(network: TopicNetwork) -> list[TopicCluster]:
    clusters = []
    for number, cluster in enumerate(network.clusters):
        nodes = [node for node in network.nodes if node.cluster == number]
        members = [node.label for node in nodes]
        growing = [node.label for node in nodes if node.change and node.change.direction == "up"]
        clusters.append(
            TopicCluster(
                cluster=cluster.name,
                members=members,
                growing=growing,
                area=cluster.area,
                documents=cluster.documents,
            )
        )
    return clusters
