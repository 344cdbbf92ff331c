"""The support desk's jobs, one to a module."""
