"""Parses text files into lines, fields and columns."""
