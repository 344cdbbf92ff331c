"""Measurements. `make bench` runs those against LangGraph; docs/figures.md gives the method."""
