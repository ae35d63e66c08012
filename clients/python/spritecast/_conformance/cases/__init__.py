"""Every case, in the order of the rules. Each module here may have `CASES`.

A case starts with an empty scene, the clock held at 0, and a 2D camera under which a world unit
is a pixel and y points down.
"""

import importlib
import pkgutil

from ..rules import RULES
from ..steps import Case

_MODULES = [importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)]
CASES: list[Case] = sorted(
    (case for module in _MODULES for case in getattr(module, "CASES", ())),
    key=lambda case: list(RULES).index(case.rule),
)
