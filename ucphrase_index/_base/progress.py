"""Progress reports from long jobs. The library only logs; the command line draws a bar."""

import logging

_log = logging.getLogger("ucphrase_index")


class Progress:
    """Logs to the logger `ucphrase_index`. Subclass it to show progress in another way."""

    def begin(self, stage: str, total: int | None, unit: str = "documents") -> None:
        """A `stage` starts, with `total` of `unit` to do, or `None` if that is not known."""
        _log.info("%s", stage)

    def advance(self, count: int) -> None:
        """`count` more of the stage's units are done."""

    def note(self, message: str) -> None:
        """`message` is a warning or advice for the user."""
        _log.warning("%s", message)


class Silent(Progress):
    """Drops notes, for a first pass over files whose notes a second pass will give."""

    def note(self, message: str) -> None:
        pass
