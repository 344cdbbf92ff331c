"""Comparing the names that people type: of categories, items, hotels and rooms."""

from unicodedata import normalize


def folded(name: str) -> str:
    """The same for two spellings that differ only in case, spacing or how an accent is encoded."""
    return " ".join(normalize("NFKC", name).casefold().split())
