"""A module for each format, or family of formats. `formats.py` chooses among them."""
