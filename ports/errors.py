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
