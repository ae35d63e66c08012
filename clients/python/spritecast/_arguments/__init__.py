"""Validates what users pass, and converts it to the protocol's values."""
