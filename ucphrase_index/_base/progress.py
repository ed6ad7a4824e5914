"""How long jobs report on themselves. The library is silent; the command line draws a bar."""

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
    """For a first look at files that will be read again, and commented on then."""

    def note(self, message: str) -> None:
        pass
