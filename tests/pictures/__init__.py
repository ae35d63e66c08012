"""What scripts/pictures runs."""
