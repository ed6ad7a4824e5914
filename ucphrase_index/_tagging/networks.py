"""The contract between a tagger and its network, which may be in another process."""

from collections.abc import Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

from ucphrase_index._base.arrays import Floats

Request = Sequence[NDArray[Any]]


class TaggerNetwork(Protocol):
    """Takes and returns only arrays, so that the caller needs no PyTorch."""

    @property
    def tokenizer(self) -> str:
        """The network's tokenizer as JSON, or "" if the model's folder holds the tokenizer."""

    def __call__(self, request: Request) -> Floats:
        """Returns a row for each entry of the request's last array.

        Requests may be concatenated array by array. The results are then concatenated likewise.
        """
