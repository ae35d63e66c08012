"""The page, and one open page's session, whatever carries its messages."""
