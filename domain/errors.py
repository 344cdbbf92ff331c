"""The errors that frontdesk raises on purpose."""


class FrontdeskError(Exception):
    """The base of frontdesk's errors. `code` is stable, for programs; `message` is for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class RuleError(FrontdeskError, ValueError):
    """A value breaks a business rule. With its `values`, it can be worded in another language.

    Any class or function of the domain raises `wrong_type` for an argument of the wrong type. A list will
    do for a tuple, but a `datetime` will not do for a `date`.
    """

    def __init__(self, code: str, message: str, **values: object) -> None:
        super().__init__(code, message)
        self.values = values


def require(holds: object, code: str, message: str, **values: object) -> None:
    """Raise a `RuleError` unless the rule holds."""
    if not holds:
        raise RuleError(code, message, **values)
