"""The errors that users see. Each message names the cause and the fix."""


class UCPhraseError(Exception):
    """Base class of every error that this package raises on purpose."""


class UsageError(UCPhraseError):
    """Options that are missing, malformed or at odds with each other."""


class InputError(UCPhraseError):
    """A file or document that cannot be read, or is past a limit."""


class ModelError(UCPhraseError):
    """A model or encoder that is missing or damaged, or cannot be trained."""


class StoreError(UCPhraseError):
    """A cluster or embedded store that refused, failed or is unsafe to write to."""


class BadRequestError(StoreError):
    """A search that a cluster cannot read, so that sending it again would not help."""


def reason(error: BaseException) -> str:
    """Returns a library's exception as one short line."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    lines = str(error).strip().splitlines()
    return lines[0][:300] if lines else type(error).__name__
