class AgonError(Exception):
    """Whatever Agon could not do, with the message that the `agon` command would print."""


class InputError(AgonError, ValueError):
    """A config, a game, a policy or an argument is wrong."""


class NotFoundError(AgonError, LookupError):
    """There is no such run, model or file."""


class TooLargeError(AgonError):
    """A game has too many states to list, or something else is over a limit."""
