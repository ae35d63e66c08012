"""Helpers that every test folder shares; import them as `support.wire` and so on."""
