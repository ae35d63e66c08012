"""Prints a line for each public name, parameter, keyword and flag of the spritecast it imports."""

import inspect
import io
import re
import sys
import typing
from contextlib import redirect_stdout, suppress

import spritecast
import spritecast.mpi
from spritecast._cli import main
from spritecast._video import Video


def describe(name, thing):
    print(name)
    if inspect.isclass(thing):
        for base in thing.__mro__:
            if base.__module__ == "builtins":
                print(name, "is a", base.__name__)
        for key, member in inspect.getmembers(thing):
            is_special = key.endswith("__") and inspect.isfunction(member) and key != "__init__"
            if is_special or not key.startswith("_"):
                describe(f"{name}.{key}", member)
    elif inspect.isfunction(thing):
        for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
            if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                print(name, "takes", parameter.name)
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                print(name, "takes", parameter.name, "at", place)
            if parameter.default is not parameter.empty:
                print(name, "may leave out", parameter.name)


def help_of(*words):
    with redirect_stdout(io.StringIO()) as text, suppress(SystemExit):
        main([*words, "--help"])
    return text.getvalue()


for module in (spritecast, spritecast.mpi):
    for name in module.__all__:
        describe(f"{module.__name__}.{name}", getattr(module, name))
describe("Video", Video)

for module in [module for name, module in sys.modules.items() if name.startswith("spritecast")]:
    for keys in filter(typing.is_typeddict, vars(module).values()):
        for key in keys.__annotations__:
            print(keys.__name__, "has", key)

for command in re.findall(r"^    (\w+)", help_of(), re.MULTILINE):
    print("spritecast", command)
    if command not in ("serve", "demo", "play"):  # These take the server's flags.
        for flag in re.findall(r"(?:^  |, )(--?[a-z][\w-]*)", help_of(command), re.MULTILINE):
            print("spritecast", command, flag)
