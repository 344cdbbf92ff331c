"""Data files, read as they are really saved. Each loader raises one `DataError` that lists every problem."""

from typing import TYPE_CHECKING

from frontdesk._lazy import lazy_exports

if TYPE_CHECKING:
    from frontdesk.adapters.files.answers import load_answers as load_answers
    from frontdesk.adapters.files.hotels import load_hotels as load_hotels
    from frontdesk.adapters.files.options import FileOptions as FileOptions, fingerprint as fingerprint
    from frontdesk.adapters.files.orders import load_orders as load_orders, read_orders as read_orders
    from frontdesk.adapters.files.policy import load_policy as load_policy
    from frontdesk.adapters.files.problems import FileProblems as FileProblems, Problem as Problem
    from frontdesk.adapters.files.products import load_products as load_products
    from frontdesk.adapters.files.samples import sample as sample, sample_orders as sample_orders
    from frontdesk.adapters.files.tariff import load_tariff as load_tariff
else:
    __all__, __getattr__, __dir__ = lazy_exports()
