"""Clocks, identifiers and a store that need nothing outside this process."""
