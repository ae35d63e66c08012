"""The session for `drop=True` and `reconnect=True`, and the state that it keeps."""
