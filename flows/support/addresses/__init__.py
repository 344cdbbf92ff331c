"""Postal addresses: what each country requires, and the parts of one that was typed."""
