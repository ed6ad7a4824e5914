"""Store errors that jobs handle specially. Each can be pickled, to return from a Ray actor."""

from typing import Any

from ucphrase_index._base.errors import StoreError


class NotNowError(StoreError):
    """A transient fault, after which a long-running job such as `enrich --watch` tries again."""


class MissingIndexError(NotNowError):
    def __init__(self, index: str) -> None:
        super().__init__(
            f"There is no index '{index}'. Check the name and `url` or `db`, "
            f'or create it with `Index("{index}").load(FILE)`.'
        )
        self.index = index

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.index,)


class BlockedError(NotNowError):
    def __init__(self, problem: str) -> None:
        super().__init__(
            f"An index is blocked for writes: {problem}. "
            "Lift the block, or free disk space, and run again."
        )
        self.problem = problem

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.problem,)
