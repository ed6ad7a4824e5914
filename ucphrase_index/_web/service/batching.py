"""Joins concurrent requests into batches.

Nothing waits for a batch to fill: a batch is whatever arrived while the workers were busy.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ucphrase_index._analysis.fields import Text
from ucphrase_index._base.parallel import BATCH_CHARACTERS, BATCH_DOCUMENTS
from ucphrase_index._execution.executor import Executor
from ucphrase_index._execution.tagging_tasks import TaggingConfig, TaggingResult


@dataclass(slots=True)
class _QueuedDocument:
    texts: Sequence[Text]
    result: "asyncio.Future[TaggingResult]"


class RequestBatcher:
    """Feeds one executor from the event loop. The configs' queues take turns."""

    def __init__(self, executor: Executor, on_batch: Callable[[int], None]) -> None:
        self._executor, self._on_batch = executor, on_batch
        self._queues: dict[TaggingConfig, deque[_QueuedDocument]] = {}
        self._running = 0

    async def tag(
        self, config: TaggingConfig, documents: Sequence[Sequence[Text]]
    ) -> list[TaggingResult]:
        loop = asyncio.get_running_loop()
        waiting = [_QueuedDocument(texts, loop.create_future()) for texts in documents]
        if waiting:
            self._queues.setdefault(config, deque()).extend(waiting)
            loop.call_soon(self._dispatch)
        return await asyncio.gather(*(item.result for item in waiting))

    def _dispatch(self) -> None:
        while self._queues and self._running < self._executor.workers:
            config = next(iter(self._queues))
            queue, size = self._queues.pop(config), 0
            batch: list[_QueuedDocument] = []
            while queue and len(batch) < BATCH_DOCUMENTS and size < BATCH_CHARACTERS:
                batch.append(queue.popleft())
                size += sum(len(text.value) for text in batch[-1].texts)
            if queue:
                self._queues[config] = queue
            self._running += 1
            self._on_batch(len(batch))
            done = self._executor.enrich([item.texts for item in batch], config)
            asyncio.wrap_future(done).add_done_callback(partial(self._deliver, batch))

    def _deliver(
        self, batch: list[_QueuedDocument], done: "asyncio.Future[list[TaggingResult]]"
    ) -> None:
        self._running -= 1
        error = asyncio.CancelledError() if done.cancelled() else done.exception()
        for position, item in enumerate(batch):
            if item.result.done():
                continue
            if error:
                item.result.set_exception(error)
            else:
                item.result.set_result(done.result()[position])
        self._dispatch()
