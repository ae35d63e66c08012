"""The protocol's encoding and its table of keys."""
