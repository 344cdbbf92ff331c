from .answers import load_answers as load_answers
from .hotels import load_hotels as load_hotels
from .options import FileOptions as FileOptions, fingerprint as fingerprint
from .orders import load_orders as load_orders, read_orders as read_orders
from .policy import load_policy as load_policy
from .problems import FileProblems as FileProblems, Problem as Problem
from .products import load_products as load_products
from .samples import sample as sample, sample_orders as sample_orders
from .tariff import load_tariff as load_tariff
