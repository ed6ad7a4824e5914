"""A bounded cache for the hottest loops, where `lru_cache` costs more than the work it saves."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """A dict that computes missing values with `function`, and empties itself at `max_size`."""

    def __init__(self, function: Callable[[K], V], max_size: int) -> None:
        super().__init__()
        self._function, self._max_size = function, max_size

    def __missing__(self, key: K) -> V:
        if len(self) >= self._max_size:
            self.clear()
        value = self[key] = self._function(key)
        return value
