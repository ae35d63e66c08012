"""Writes pictures and videos to disk."""
