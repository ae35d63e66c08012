"""Every case, in the order of the rules.

A case starts with an empty scene, the clock held at 0, and a 2D camera under which a world unit
is a pixel and y points down.
"""

from ..rules import RULES
from . import (
    camera,
    changes,
    drawing,
    events,
    limits,
    motion,
    objects,
    questions,
    searches,
    steering,
    textures,
    transport,
    values,
)

_MODULES = (
    transport,
    values,
    objects,
    drawing,
    textures,
    motion,
    changes,
    camera,
    questions,
    searches,
    events,
    steering,
    limits,
)
CASES = sorted(
    (case for module in _MODULES for case in module.CASES),
    key=lambda case: list(RULES).index(case.rule),
)
