"""An application that edits, deletes and adds documents while a job runs."""

import random
import threading

from tests.support import TOPICS, assert_matches_its_text, without_enrichment


class Editor(threading.Thread):
    """Keeps `documents` equal to what the index should hold. Holding `lock` pauses it.

    With `is_versioned`, it numbers each document's writes itself, from the 1 that they began with.
    """

    def __init__(self, server, index, documents, seed, is_versioned=False):
        super().__init__()
        self._versions = dict.fromkeys(documents, 1) if is_versioned else None
        self.refused = []
        self._server, self._index, self._documents = server, index, documents
        self._random, self._done = random.Random(seed), threading.Event()
        self.lock, self.edits = threading.Lock(), 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self.join()

    def run(self):
        while not self._done.wait(0.05):
            with self.lock:
                self._edit()
                self.edits += 1

    def assert_nothing_lost_or_stale(self, sources):
        assert self.refused == []
        assert without_enrichment(sources) == self._documents
        for source in sources.values():
            if "ucphrase" in source:
                assert_matches_its_text(source)

    def _edit(self):
        id_, chance = self._random.choice(list(self._documents)), self._random.random()
        if chance < 0.2:
            self._send("DELETE", id_)
            del self._documents[id_]
            return
        source = self._documents[id_] | {
            "abstract": f"Edit {self.edits} is on {self._random.choice(TOPICS)}."
        }
        id_ = f"added-{self.name}-{self.edits}" if chance > 0.8 else id_
        self._send("PUT", id_, source)
        self._documents[id_] = source

    def _send(self, method, id_, source=None):
        path = f"/{self._index}/_doc/{id_}"
        if self._versions is not None:
            self._versions[id_] = self._versions.get(id_, 0) + 1
            path += f"?version={self._versions[id_]}&version_type=external"
        status, answer = self._server.request(method, path, source)
        if status >= 300:
            self.refused.append(answer)
