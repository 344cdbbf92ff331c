"""MkDocs hooks that add Mermaid to the site and fill the API reference from the package's exports."""

import re
from importlib import import_module
from pathlib import Path

from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File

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
    """mkdocstrings reads source, where a lazy `__all__` cannot be seen, so each export is named here."""
    listing = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    described = {}
    for path in re.findall(r"^## `([\w.]+)`$", listing, re.M):
        module = import_module(path)
        yield f"## {path}"
        for name in module.__all__:
            home = described.setdefault((name, id(getattr(module, name))), path)
            yield f"::: {path}.{name}" if home == path else f"It also exports [`{name}`][{home}.{name}]."
