"""The titles of the rules about the connection and its limits, in the order of their numbers."""

SECTIONS = {
    1: [
        "Messages",
        "Order",
        "Whole or not at all",
        "Closing",
        "Nothing unasked",
        "Fatal input",
        "Tokens",
        "Compatibility",
        "Unix sockets",
        "Shared memory",
    ],
    9: [
        "Message limits",
        "Memory",
        "Picture limits",
        "Connections",
        "Starting and stopping",
        "Past steps",
    ],
}
