"""A black-box suite for any server of the protocol. It shares no code with the client."""
