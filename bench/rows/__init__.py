"""The rows of the table, by the names that `scripts/bench` takes. Each module lists its own."""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules

from result import Result

ROWS: dict[str, Callable[[], list[Result]]] = {
    name: row
    for module in iter_modules(__path__)
    for name, row in import_module(f"rows.{module.name}").ROWS.items()
}
