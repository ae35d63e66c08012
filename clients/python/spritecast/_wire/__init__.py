"""The connection to a server: sockets, messages, replies and events."""
