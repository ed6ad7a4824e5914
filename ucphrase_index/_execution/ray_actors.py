"""Keeps Ray actors at work, on a cluster that other jobs may be using too."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import UCPhraseError
from ucphrase_index._execution.scheduler import StoppedError

_RESTARTS_PER_ACTOR = 5  # On average: the pool shares its restarts.
# Seconds without any actor. An autoscaler may take minutes to add a node.
_NOTE_AFTER = 20
_GIVE_UP_AFTER = 300

Resources = dict[str, int]  # An actor's `num_cpus` and `num_gpus`.


def actor_resources(
    free: Sequence[dict[str, float]], cores: int, on_gpu: bool, workers: int | None
) -> list[Resources]:
    """The resources of each actor to start: `workers` of them, or as many as fit in what is `free`.

    An actor takes `cores`, or fewer on a node that has fewer. If nothing is free, one actor is
    still asked for, and it waits.
    """
    sizes = []
    for node in free:
        spare = int(node.get("CPU", 0))
        if on_gpu:
            gpus = min(spare, int(node.get("GPU", 0)))
            sizes += [min(cores, spare // max(1, gpus))] * gpus
        elif spare:
            sizes += [min(cores, spare)] * max(1, spare // cores)
    count = workers or len(sizes) or 1
    sizes = [*sorted(sizes, reverse=True), *[1] * count][:count]
    return [{"num_cpus": size, "num_gpus": int(on_gpu)} for size in sizes]


class ActorPool:
    """An actor gets work only once it has answered, so one that finds no room holds up nothing."""

    def __init__(
        self,
        ray: Any,
        start: Callable[[Resources], tuple[Any, int]],
        resources: Sequence[Resources],
        control: Control,
    ) -> None:
        """`start` gives an actor, and how many tasks it takes at once."""
        self._ray, self._start, self._control = ray, start, control
        self._restarts_left = _RESTARTS_PER_ACTOR * len(resources)
        self._changed = threading.Condition()
        self._resources: dict[Any, Resources] = {}
        self._free: dict[Any, int] = {}  # For each placed actor, how many more tasks it takes.
        self._last_seen, self._has_noted = time.monotonic(), False
        self._failure: Exception | None = None
        self.slots = sum(map(self._add, resources))

    def close(self) -> None:
        with self._changed:
            self._failure = StoppedError()
            self._changed.notify_all()

    def call(self, begin: Callable[[Any], Any]) -> Any:
        """`begin` starts a remote call on a free actor. If that actor dies, another is tried."""
        while True:
            actor = self._take()
            try:
                return self._ray.get(begin(actor))
            except self._ray.exceptions.RayTaskError as error:
                raise error.cause from None
            except self._ray.exceptions.RayError as error:  # The actor died, or its node did.
                self._replace(actor, error)
            finally:
                with self._changed:
                    if actor in self._free:
                        self._free[actor] += 1
                    self._changed.notify()

    def _take(self) -> Any:
        with self._changed:
            while not any(self._free.values()) or self._failure:
                if self._failure or self._control.stop.is_set():
                    raise self._failure or StoppedError
                self._check_wait()
                self._changed.wait(0.5)
            actor = max(self._free, key=self._free.__getitem__)
            self._free[actor] -= 1
        return actor

    def _check_wait(self) -> None:
        waited = 0 if self._free else time.monotonic() - self._last_seen
        if waited > _GIVE_UP_AFTER:
            raise UCPhraseError(
                f"Ray found no room for a worker in {_GIVE_UP_AFTER} seconds. See what holds "
                "its cores with `ray status`, then run again to do the rest."
            )
        if waited > _NOTE_AFTER and not self._has_noted:
            self._control.progress.note("Waiting for Ray to find room for a worker.")
            self._has_noted = True

    def _add(self, resources: Resources) -> int:
        actor, slots = self._start(resources)
        self._resources[actor] = resources

        def placed(answer: "Future[None]") -> None:
            if error := answer.exception():
                # Ray calls this on its own thread, from which no actor may be started.
                threading.Thread(target=self._replace, args=(actor, error), daemon=True).start()
                return
            with self._changed:
                self._free[actor] = slots
                self._changed.notify_all()

        actor.ready.remote().future().add_done_callback(placed)
        return slots

    def _replace(self, actor: Any, error: BaseException) -> None:
        """Starts a new actor in place of a dead one.

        If Ray restarted it, the dead actor's tasks would wait until a node had free resources.
        """
        with self._changed:
            if self._failure or not (resources := self._resources.pop(actor, None)):
                return
            self._free.pop(actor, None)
            self._last_seen, is_replaced = time.monotonic(), self._restarts_left > 0
            self._restarts_left -= 1
            if not is_replaced and not self._resources:
                self._failure = UCPhraseError(
                    f"Ray lost every worker: {str(error).strip().splitlines()[-1][:300]} Check "
                    "that each node has this version of ucphrase-index and enough memory, then "
                    "run again."
                )
        self._ray.kill(actor)
        if is_replaced:
            self._add(resources)
