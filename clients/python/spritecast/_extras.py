"""Imports of the packages that only an extra installs."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """Import `module`, or raise an ImportError that names the extra which brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs {module}, from spritecast's {extra!r} extra ({error}). "
            f'In a spritecast checkout, run: pip install ".[{extra}]"',
            name=module,
        ) from error
