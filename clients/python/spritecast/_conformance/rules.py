"""The numbers and titles of the rules in docs/protocol.md. A number is never reused."""

_SECTIONS = {
    1: (
        "Messages",
        "Order",
        "Whole or not at all",
        "Closing",
        "Nothing unasked",
        "Fatal input",
        "Tokens",
        "Compatibility",
    ),
    2: (
        "Arguments",
        "Unknown names",
        "Errors",
        "Absent and nil",
        "Numbers",
        "Text and bytes",
        "Ids",
        "Colours",
        "Arrays",
    ),
    3: ("Columns", "Non-finite positions", "Style", "Transform"),
    4: (
        "Coverage",
        "Size",
        "Rotation and anchor",
        "Shapes",
        "Colour maps",
        "Textures",
        "Flipbooks",
        "Billboards",
        "Blending",
        "Layers and screen space",
        "Precision",
    ),
    5: ("Motion", "Changes in motion", "Turning back", "Lifetime"),
    6: [
        "create",
        "update",
        "append",
        "animate",
        "remove",
        "clear",
        "texture",
        "camera",
        "view",
        "clock",
        "step",
        "batch",
    ],
    7: [
        "hello",
        "sync",
        "screenshot",
        "pick",
        "query",
        "collide",
        "get",
        "list",
        "stats",
        "subscribe",
        "input",
        "playback",
    ],
    8: ["click", "hover", "key", "camera", "animation_end", "error", "changed"],
    9: ("Message limits", "Memory", "Picture limits", "Connections", "Starting and stopping"),
}

RULES = {
    f"{section}.{number}": title
    for section, titles in _SECTIONS.items()
    for number, title in enumerate(titles, 1)
}
