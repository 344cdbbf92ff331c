"""What it costs to cancel a stay: nothing until some days before, then a fee."""

from datetime import date, timedelta
from decimal import Decimal

from attrs import field, frozen

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money, exact
from frontdesk.domain.stays import Stay, format_date
from frontdesk.domain.typecheck import checked, expect

MOST_DAYS = 3650


@frozen(field_transformer=checked)
class CancellationRule(Value):
    """Cancelling is free until `free_days` before check-in, and then costs `fee_percent` of the total.

    Days outside 0 to 3,650, or a fee outside 0 to 100, raise `bad_cancellation`. After the day of check-in,
    `fee` raises `stay_begun`.
    """

    free_days: int  # free up to and including this many days before check-in
    fee_percent: Decimal = field(converter=exact)  # of the total, after that

    def __attrs_post_init__(self) -> None:
        require(
            0 <= self.free_days <= MOST_DAYS, "bad_cancellation", f"free_days goes from 0 to {MOST_DAYS}."
        )
        require(0 <= self.fee_percent <= 100, "bad_cancellation", "fee_percent goes from 0 to 100.")

    def free_until(self, stay: Stay) -> date:
        return stay.check_in - timedelta(self.free_days)

    def fee(self, stay: Stay, total: Money, today: date) -> Money:
        expect(today, date, "today")
        if today > stay.check_in:
            message = f"The stay began on {format_date(stay.check_in)}, so it can no longer be cancelled."
            raise RuleError("stay_begun", message)
        return total.percent(0 if today <= self.free_until(stay) else self.fee_percent)
