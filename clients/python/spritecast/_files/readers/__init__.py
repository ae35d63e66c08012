"""A module for each family of formats. `sources/format_detection.py` chooses among them."""
