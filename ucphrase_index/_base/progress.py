"""Progress reports from long jobs. The library only logs; the command line draws a bar."""

import logging

_log = logging.getLogger("ucphrase_index")


class Progress:
    def begin(self, stage: str, total: int | None, unit: str = "documents") -> None:
        _log.info("%s", stage)

    def advance(self, count: int) -> None:
        pass

    def note(self, message: str) -> None:
        _log.warning("%s", message)


class Silent(Progress):
    """Drops notes, for a first pass over files whose notes a second pass will give."""

    def note(self, message: str) -> None:
        pass
