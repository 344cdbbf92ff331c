"""The errors that frontdesk raises on purpose."""


class FrontdeskError(Exception):
    """Base of them all. `code` is stable, for programs; the message is for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class RuleError(FrontdeskError, ValueError):
    """A value breaks a business rule. With its `values`, it can be worded in another language."""

    def __init__(self, code: str, message: str, **values: object) -> None:
        super().__init__(code, message)
        self.values = values


def require(holds: object, code: str, message: str, **values: object) -> None:
    """Raise a `RuleError` unless the rule holds."""
    if not holds:
        raise RuleError(code, message, **values)
