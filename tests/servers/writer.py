"""An application that edits, deletes and adds documents while a job runs."""

import random
import threading

from tests.support import TOPICS, assert_matches_its_text, without_enrichment


class Editor(threading.Thread):
    """Keeps `documents` equal to what the index should hold. Holding `lock` pauses it."""

    def __init__(self, server, index, documents, seed):
        super().__init__()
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
        assert without_enrichment(sources) == self._documents
        for source in sources.values():
            if "ucphrase" in source:
                assert_matches_its_text(source)

    def _edit(self):
        id_, chance = self._random.choice(list(self._documents)), self._random.random()
        if chance < 0.2:
            self._server("DELETE", f"/{self._index}/_doc/{id_}")
            del self._documents[id_]
            return
        source = self._documents[id_] | {
            "abstract": f"Edit {self.edits} is on {self._random.choice(TOPICS)}."
        }
        id_ = f"added-{self.edits}" if chance > 0.8 else id_
        self._server("PUT", f"/{self._index}/_doc/{id_}", source)
        self._documents[id_] = source
