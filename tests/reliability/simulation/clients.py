"""The two real clients, behind one face. The C library is driven through ctypes."""

import ctypes
import sys
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_void_p

import numpy as np
import numpy.ma  # The client loads it at its first call. Here that is done once, for every seed.

import spritecast as sc
from reliability.simulation.plan import TIMEOUT
from support.native import ROOT, msgpack_flags, run


class Lost(Exception):
    """The client says that it has no server."""


class Refused(Exception):
    """The client passes on a refusal."""


class PythonClient:
    def __init__(self, address, plan):
        options = {"drop": plan.drop, "reconnect": plan.reconnect}
        self.scene = sc.connect(address, timeout=TIMEOUT, **options)

    def call(self, method, id=None, sprites=(), style=(), offset=None, indices=None, **others):
        try:
            keys = dict(sprites) | dict(style)
            if offset is not None:
                indices = slice(offset, offset + len(next(iter(keys.values()))))
            if indices is not None:
                getattr(self.scene[id][indices], method)(**keys)
            else:
                getattr(self.scene, method)(*([id] if id else []), **keys, **others)
        except sc.Disconnected as error:
            raise Lost(error) from error
        except sc.Error as error:
            raise Refused(error) from error

    def exit(self):
        """As a multiprocessing worker ends, which runs no `atexit` hook."""
        sys.exit()


def _struct(**fields):
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


Arg = _struct(
    key=c_char_p, kind=c_int, number=c_double, data=c_void_p, rows=c_size_t, width=c_size_t
)
Array = _struct(data=c_void_p, type=c_int, width=c_int, stride=c_ssize_t, inner=c_ssize_t)
Options = _struct(address=c_char_p, token=c_char_p, timeout=c_double, drop=c_bool, reconnect=c_bool)
Image = _struct(
    id=c_char_p,
    image=c_void_p,
    size=c_size_t,
    pixels=c_void_p,
    width=c_size_t,
    height=c_size_t,
    channels=c_size_t,
    args=c_void_p,
)
NIL, NUMBER, TEXT, MAP, COLUMN = 0, 2, 3, 6, 8
TYPES = {np.dtype("f4"): 1, np.dtype("i8"): 5}
DISCONNECTED = 3


def build_library(folder):
    sources = (ROOT / "clients/c/src").glob("*.c")
    flags = ["-shared", "-fPIC", "-pthread", f"-I{ROOT / 'clients/c/include'}"]
    run("gcc", *flags, *sources, *msgpack_flags(), "-o", "client.so", cwd=folder)
    return folder / "client.so"


def _args(values, alive):
    args = (Arg * (len(values) + 1))()
    for arg, (key, value) in zip(args, values.items(), strict=False):
        alive.append(key.encode())
        arg.key, target = alive[-1], None
        if isinstance(value, dict):
            arg.kind, target = MAP, _args(value, alive)
        elif isinstance(value, str):
            arg.kind, target = TEXT, ctypes.create_string_buffer(value.encode())
        elif isinstance(value, np.ndarray):
            target = Array(value.ctypes.data, TYPES[value.dtype], value[0].size)
            arg.kind, arg.rows = COLUMN, len(value)
        elif value is not None:
            arg.kind, arg.number = NUMBER, value
        if target is not None:
            alive.append(target)
            arg.data = ctypes.addressof(target)
    return args


class CClient:
    def __init__(self, address, plan, path):
        self.library = ctypes.CDLL(str(path))
        self.library.scast_connect.restype = POINTER(c_int)
        self.library.scast_error.restype = c_char_p
        options = Options(address.encode(), None, TIMEOUT, plan.drop, plan.reconnect)
        self.client = self.library.scast_connect(ctypes.byref(options))
        assert self.client, self.library.scast_error()

    def call(self, method, **args):
        alive = []
        if method in ("sync", "close"):
            status = getattr(self.library, f"scast_{method}")(self.client)
        elif method == "texture":
            height, width, channels = (pixels := args["pixels"]).shape
            image = Image(args["id"].encode(), None, 0, pixels.ctypes.data, width, height, channels)
            status = self.library.scast_texture(self.client, ctypes.byref(image))
        else:
            send = self.library.scast_call if method == "create" else self.library.scast_send
            status = send(self.client, method.encode(), _args(args, alive))
        if status:
            raise (Lost if status == DISCONNECTED else Refused)(self.library.scast_error().decode())

    def exit(self):
        ctypes.CDLL(None).exit(0)
