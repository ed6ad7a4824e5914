"""The contract between a tagger and its network, which may be in another process."""

from collections.abc import Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

from ucphrase_index._base.arrays import Floats

Request = Sequence[NDArray[Any]]


class Network(Protocol):
    """Takes and gives only arrays, so that the side that calls it needs no PyTorch."""

    @property
    def tokenizer(self) -> str:
        """Its subwords' tokenizer as JSON, if the model's folder does not hold that."""

    def __call__(self, request: Request) -> Floats:
        """A row for each entry of the last array.

        Several requests may be joined, array by array. Their answers then lie end to end.
        """
