"""MkDocs hooks that add Mermaid to the site and fill the API reference from the package's exports."""

import json
import re
from importlib import import_module
from pathlib import Path

import attrs
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File

from frontdesk import Database

ROOT = Path(__file__).parent.parent
MERMAID = ROOT / ".mermaid" / "mermaid.min.js"


def on_files(files, config):
    if not MERMAID.exists():
        raise PluginError(f"{MERMAID} is missing. Run `make docs`, which installs it.")
    files.append(File.generated(config, MERMAID.name, abs_src_path=str(MERMAID)))


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri == "reference.md":
        return markdown + "\n\n".join(["", *reference()])
    # "excerpt" is a mark for tests/test_docs.py, and Python-Markdown would not see such a fence.
    return markdown.replace("```python excerpt\n", "```python\n")


def reference():
    """Entries for what docs/api.md lists, since mkdocstrings cannot see a lazy `__all__`."""
    listing = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    sections = dict(re.findall(r"^## ([^\n]+)\n\n```text\n(.*?)^```", listing, re.M | re.S))
    homes = {}
    for path in re.findall(r"^## `([\w.]+)`$", listing, re.M):
        yield f"## {path}"
        for name, methods in entries(sections[f"`{path}`"]):
            value = getattr(import_module(path), name)
            home = homes.setdefault((name, id(value)), path)
            if home != path:
                yield f"It also exports [`{name}`][{home}.{name}]."
                continue
            fields = attrs.fields_dict(value) if isinstance(value, type) and attrs.has(value) else {}
            public = [field for field in fields if not field.startswith("_")]
            yield directive(f"{path}.{name}", members=public + methods)
    yield "## Parts of a Database"
    with Database() as db:
        for name, methods in entries(sections["Parts of a `Database`"]):
            kind = type(getattr(db, name))
            yield directive(
                f"{kind.__module__}.{kind.__name__}",
                members=methods,
                heading=f"db.{name}",
                toc_label=f"db.{name}",
                merge_init_into_class=False,
            )


def entries(section):
    for name, methods in re.findall(r"^(\w+).*\n((?:  \..*\n)*)", section, re.M):
        yield name, list(dict.fromkeys(re.findall(r"^  \.(\w+)", methods, re.M)))


def directive(path, **options):
    return f"::: {path}\n    options: {json.dumps(options)}"
