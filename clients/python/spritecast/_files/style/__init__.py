"""Chooses how a table is drawn: its colours, sizes, bonds and filters."""
