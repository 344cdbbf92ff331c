"""Comparing the names that people type: of orders, categories, items, hotels and rooms."""

from unicodedata import normalize


def folded(name: str) -> str:
    """The same for two spellings that differ only in case, spacing or how an accent is encoded."""
    return " ".join(normalize("NFKC", name).casefold().split())


def order_key(order_id: str) -> str:
    """An order id without case, spaces or punctuation, so that "#tr 1001" matches TR-1001."""
    return "".join(filter(str.isalnum, order_id.casefold()))
