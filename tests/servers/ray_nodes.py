"""A Ray cluster of unequal nodes on loopback, of which another job holds a part.

`python -m` of this module prints its address, and ends when its standard input does. The head is
started as the product starts one, because `ray start --head` reports to Ray's makers even with
usage reporting off.
"""

import sys
import time

from ucphrase_index._execution.ray_cluster import LOCAL, ray_session

_STORE = {"object_store_memory": 100_000_000}


class Neighbour:
    def ready(self):
        pass


if __name__ == "__main__":
    with ray_session(LOCAL, num_cpus=0, **_STORE) as ray:
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        cluster.head_node = ray._private.worker._global_node
        for cores in (1, 2):
            cluster.add_node(wait=False, num_cpus=cores, node_ip_address="127.0.0.1", **_STORE)
        while ray.cluster_resources().get("CPU", 0) < 3:
            time.sleep(0.1)
        neighbour = ray.remote(num_cpus=1)(Neighbour).remote()
        ray.get(neighbour.ready.remote())
        print(cluster.address, file=sys.__stdout__, flush=True)
        sys.stdin.read()
        for node in list(cluster.worker_nodes):
            node.kill_all_processes(check_alive=False)
