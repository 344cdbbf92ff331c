"""One tokeniser and one grammar mechanism, for any language."""
