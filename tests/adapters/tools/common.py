from frontdesk import GuardedTools
from tests.flows.support.shop import CLOTHES, Shop
from tests.flows.support.test_plans import HOME, OPEN, RULES, THEIRS, VARIANTS

SHIRT = {"items": [{"line": "L2", "reason": "too_small", "quantity": 1}]}  # $40, which the policy approves
JACKET = {"items": [{"line": "L1", "reason": "too_small"}]}


class Host(Shop):
    """A shop that has signed a customer in."""

    def __init__(self, **options):
        super().__init__(**options)
        self.tools = GuardedTools(self.desk, CLOTHES.id, "kim")

    def call(self, name, **arguments):
        return named(self.tools.functions)[name](**arguments)

    def token(self, request=SHIRT):
        return self.call("return_items", **request)["quote"]["token"]

    def paid(self, order=CLOTHES):
        return [str(made.amount) for made in self.db.refunds.returns(order.id)]


def kims_shop(*more, **options):
    return Shop(HOME, OPEN, THEIRS, *more, policy=RULES, products=VARIANTS, **options)


def for_kim(shop=None, session="kim"):
    return GuardedTools((shop or kims_shop()).desk, customer="kim@example.com", session=session)


def named(functions):
    return {function.__name__: function for function in functions}
