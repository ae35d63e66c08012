"""`spritecast web`: the live scene in a browser, as JPEG frames over a WebSocket."""
