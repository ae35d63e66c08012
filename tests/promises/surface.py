"""Prints a line for each public name, parameter, keyword and flag of the spritecast it imports."""

import inspect
import io
import re
import runpy
import sys
import tempfile
import typing
from contextlib import redirect_stdout, suppress

import spritecast
import spritecast.mpi


def keywords_of(parameter):
    """Those that a type checker allows for `**keys: Unpack[...]`."""
    unpacked = re.fullmatch(r"Unpack\[(\w+)\]", str(parameter.annotation))
    for name, module in sys.modules.items():
        if unpacked and name.startswith("spritecast"):
            keys = vars(module).get(unpacked[1])
            if typing.is_typeddict(keys):
                yield from keys.__annotations__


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
            for keyword in keywords_of(parameter):
                print(name, "takes", keyword)


def help_of(*words):
    sys.argv[1:] = [*words, "--help"]
    with redirect_stdout(io.StringIO()) as text, suppress(SystemExit):
        runpy.run_module("spritecast", run_name="__main__")
    return text.getvalue()


for module in (spritecast, spritecast.mpi):
    for name in module.__all__:
        describe(f"{module.__name__}.{name}", getattr(module, name))
with (
    tempfile.TemporaryDirectory() as folder,
    spritecast.spawn(headless=True, backend="cpu", size=(16, 16)) as scene,
    scene.video(f"{folder}/video.mp4") as video,
):
    describe("Video", type(video))

for command in re.findall(r"^    (\w+)", help_of(), re.MULTILINE):
    print("spritecast", command)
    if command not in ("serve", "demo", "play"):  # These take the server's flags.
        for flag in re.findall(r"(?:^  |, )(--?[a-z][\w-]*)", help_of(command), re.MULTILINE):
            print("spritecast", command, flag)
