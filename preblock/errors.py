"""The one error that users see as a single line."""


class PreblockError(Exception):
    """Bad input. The message names the cause and, where there is one, the remedy."""


def one_line(error: BaseException) -> str:
    """An error's message without line breaks, or its type where it has no message."""
    return " ".join(str(error).split()) or type(error).__name__
