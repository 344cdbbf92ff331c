"""Failures at the edge, by whose fault they are."""

from frontdesk.domain.errors import FrontdeskError


class MessageError(FrontdeskError, ValueError):
    """A message or its envelope cannot be accepted. Nothing was changed."""


class DataError(FrontdeskError, ValueError):
    """A data file is faulty. The message names the file and the place."""


class SetupError(FrontdeskError):
    """An extra or a key is missing, or an option is invalid."""


class StoreError(FrontdeskError):
    """The database failed. Nothing acknowledged is lost, and a message with an id can be sent again."""


def check_port(adapter: object, port: type) -> None:
    """A method that is missing would otherwise be found in some later turn, perhaps after an effect."""
    methods = [name for name in vars(port) if not name.startswith("_")]
    if missing := [name for name in methods if not hasattr(adapter, name)]:
        message = f"A {type(adapter).__name__} is not a {port.__name__} port: it lacks {', '.join(missing)}."
        raise SetupError("bad_port", message)
