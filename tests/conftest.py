import os

from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.browsers", "tests.databases", "tests.offline", "tests.pace", "tests.stripes"]
pytest_plugins += ["tests.shopify_schema"]

os.environ.pop("FRONTDESK_PAYMENTS", None)  # a test must not pay through the developer's gateway
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
# For `make test-long`: new examples on every run. A failure is printed with the blob that replays it.
settings.register_profile(
    "long",
    settings.get_profile("seeded"),
    derandomize=False,
    print_blob=True,
    max_examples=int(os.environ.get("FRONTDESK_EXAMPLES") or 2000),
)
settings.load_profile("seeded")
