"""Deals slices to Ray actors, on a cluster that other jobs may be using too."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import UCPhraseError

_REPLACEMENTS = 5  # For each actor, on average.
_NOTE_AFTER, _GIVE_UP_AFTER = 20, 300  # Seconds without any actor. An autoscaler needs minutes.

Needs = dict[str, int]  # An actor's `num_cpus` and `num_gpus`.


def actor_needs(
    free: Sequence[dict[str, float]], cores: int, on_gpu: bool, workers: int | None
) -> list[Needs]:
    """As many actors as fit in what is `free` on each node, or else as `workers` asks for.

    An actor takes `cores`, or fewer on a node that has fewer. There is always one, which may
    have to wait.
    """
    sizes = []
    for node in free:
        spare = int(node.get("CPU", 0))
        if on_gpu:
            sizes += [1] * min(spare, int(node.get("GPU", 0)))
        elif spare:
            sizes += [min(cores, spare)] * max(1, spare // cores)
    count = workers or len(sizes) or 1
    sizes = [*sorted(sizes, reverse=True), *[1] * count][:count]
    return [{"num_cpus": size, "num_gpus": int(on_gpu)} for size in sizes]


class Actors:
    """An actor gets work only once it has answered, so one that finds no room holds up nothing."""

    def __init__(
        self, ray: Any, start: Callable[[Needs], Any], needs: Sequence[Needs], control: Control
    ) -> None:
        self._ray, self._start, self._control = ray, start, control
        self.size = len(needs)
        self._replacements = _REPLACEMENTS * self.size
        self._needs: dict[Any, Needs] = {}
        self._starting: dict[Any, Any] = {}  # Each actor, by the call that shows it to be placed.
        self._idle: list[Any] = []
        for own in needs:
            self._add(own)

    def each(self, start: Callable[[Any, tuple[int, int]], Any], slices: int) -> Iterator[Any]:
        """The result for each slice, as the actors finish them. `start` gives an actor a slice."""
        waiting, stop = list(range(slices)), self._control.stop
        running: dict[Any, tuple[Any, int]] = {}
        last_busy, has_noted = time.monotonic(), False
        while running or (waiting and not stop.is_set()):
            while waiting and self._idle and not stop.is_set():
                actor, number = self._idle.pop(), waiting.pop()
                running[start(actor, (number, slices))] = actor, number
            if running:
                last_busy = time.monotonic()
            elif (waited := time.monotonic() - last_busy) > _GIVE_UP_AFTER:
                raise UCPhraseError(
                    f"Ray found no room for a worker in {_GIVE_UP_AFTER} seconds. See what holds "
                    "its cores with `ray status`, then run again to do the rest."
                )
            elif waited > _NOTE_AFTER and not has_noted:
                self._control.progress.note("Waiting for Ray to find room for a worker.")
                has_noted = True
            if stop.is_set():
                for actor, _ in running.values():
                    actor.stop.remote()
            for call in self._ray.wait([*running, *self._starting], timeout=0.5)[0]:
                actor, done = running.pop(call, None) or (self._starting.pop(call), None)
                try:
                    result = self._ray.get(call)
                except self._ray.exceptions.RayTaskError as error:
                    raise error.cause from None
                except self._ray.exceptions.RayError as error:  # It died, or its node did.
                    waiting += [] if done is None else [done]
                    self._replace(actor, error)
                    continue
                self._idle.append(actor)
                if done is not None:
                    yield result

    def _add(self, needs: Needs) -> None:
        actor = self._start(needs)
        self._needs[actor] = needs
        self._starting[actor.ready.remote()] = actor

    def _replace(self, actor: Any, error: Exception) -> None:
        """Ray's own restart would hold the slice for as long as there was no room for it."""
        self._ray.kill(actor)
        needs = self._needs.pop(actor)
        if self._replacements:
            self._replacements -= 1
            self._add(needs)
        elif not self._needs:
            raise UCPhraseError(
                f"Ray lost every worker: {str(error).strip().splitlines()[-1][:300]} Check that "
                "each node has this version of ucphrase-index and enough memory, then run again."
            )
