"""The domain stands alone, reads nothing from the world, and its codes are all in the manual."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from frontdesk import domain

ROOT = Path(__file__).parents[2]
MODULES = {path.name: ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.glob("domain/*.py")}
PURE_IMPORTS = {"attrs", "collections", "datetime", "decimal", "fractions", "functools", "itertools"} | {
    *("copy", "hashlib", "math", "operator", "re", "types", "typing", "unicodedata")
}
IMPURE_NAMES = {
    "now",
    "utcnow",
    "today",
    "fromtimestamp",
    "astimezone",
    "open",
    "input",
    "print",
    "__import__",
}


def impurities(tree):
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (one.name for one in names if one.name.split(".")[0] not in PURE_IMPORTS)
            case ast.ImportFrom(module) if not module.startswith("frontdesk.domain"):
                yield from {module.split(".")[0]} - PURE_IMPORTS
            case ast.Call(ast.Name(name)) if name in IMPURE_NAMES:
                yield name
            case ast.Attribute(ast.Name("date" | "datetime"), name) if name in IMPURE_NAMES:
                yield name


def codes(tree):
    """The code of each error and denial, and each code that a function yields or returns by itself."""
    position = {"require": 1, "RuleError": 0, "Denial": 0, "denied": 0, "DeniedLine": 2}
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(name), args) if len(args) > position.get(name, len(args)):
                found = args[position[name]]
            case ast.Yield(found) | ast.Return(found):
                pass
            case _:
                continue
        if isinstance(found, ast.Constant) and str(found.value).isidentifier() and type(found.value) is str:
            yield found.value


def test_importing_pricing_loads_no_other_layer_and_no_library_but_attrs_and_the_loader():
    script = (
        "import sys; old = set(sys.modules); import frontdesk.domain.pricing; print(*set(sys.modules) - old)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    others = {name for name in loaded.stdout.split() if not name.startswith("frontdesk.domain")}
    assert {name for name in others if name.startswith("frontdesk")} == {"frontdesk"}
    packages = {name.split(".")[0] for name in others} - sys.stdlib_module_names
    assert packages == {"frontdesk", "attr", "attrs", "lazy_loader"}


def test_no_module_reads_a_clock_a_file_the_network_or_a_random_source():
    assert "returns.py" in MODULES
    impure = [(name, found) for name, tree in MODULES.items() for found in impurities(tree)]
    assert sorted(impure) == [
        ("__init__.py", "lazy_loader"),  # which imports only the names in `__init__.pyi`
        ("json_form.py", "sys"),  # only to find pydantic, when it is pydantic that asks
    ]


@pytest.mark.parametrize(
    "source",
    ["import random", "from pathlib import Path", "date.today()", "open('x')", "import frontdesk.ports"],
)
def test_the_purity_check_notices(source):
    assert list(impurities(ast.parse(source)))


def test_every_code_is_in_the_manual():
    reference = "".join(getattr(domain, name).__doc__ or "" for name in domain.__all__)
    page = reference + "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("rules", "staff"))
    every = {code for tree in MODULES.values() for code in codes(tree)}
    assert {"too_precise", "final_sale", "above_limit", "unknown_line", "bad_tax"} <= every
    assert sorted(code for code in every if f"`{code}`" not in page) == []
