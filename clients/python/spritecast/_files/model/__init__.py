"""The table that every reader gives, and what its columns mean."""
