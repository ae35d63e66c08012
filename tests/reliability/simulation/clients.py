"""The two real clients, behind one face. The C library is driven through ctypes."""

import ctypes
import math
import sys
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_void_p

import numpy as np
import numpy.ma  # The client loads it at its first call. Here that is done once, for every seed.

import spritecast as sc
from reliability.simulation.plan import TIMEOUT

AWAITED = ("create", "texture", "mesh", "remove", "clear", "camera", "clock")  # As `Scene` has it.


class Lost(Exception):
    """The client says that it has no server."""


class Refused(Exception):
    """The client passes on a refusal."""


class PythonClient:
    def __init__(self, address, plan):
        options = {"drop": plan.drop, "reconnect": plan.reconnect}
        self.scene = sc.connect(address, timeout=TIMEOUT, **options)
        # Calls go in below the keywords, which cannot say all that the protocol can.
        self._context = getattr(self.scene, "_context", None) or self.scene._channel

    def _send(self, method, args):
        self._context.forget()
        is_move = method == "update" and args.keys() <= {"id", "sprites", "indices"}
        position = is_move and args.get("sprites") and args["sprites"].get("position")
        if isinstance(position, np.ndarray) and len(position) and len(args["sprites"]) == 1:
            # The commonest call has a path of its own, which needs the client's count of rows.
            sprites, indices = self.scene[args["id"]], args.get("indices")
            if indices is None:
                return sprites.update(position)
            return sprites[indices.ravel()].update(position)
        return self._context.send((method, args), wait=method in AWAITED)

    def call(self, method, args):
        try:
            if method == "batch":
                with self.scene.batch():
                    for call in args["calls"]:
                        self._context.send(call)
            elif method in ("sync", "stats", "close"):
                getattr(self.scene, method)()
            else:
                self._send(method, args)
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
    values=Array,
)
NIL, BOOL, NUMBER, TEXT, VECTOR, ROWS, MAP, TEXTS, COLUMN, INTEGER = range(10)
TYPES = {np.dtype("f4"): 1, np.dtype("f8"): 2, np.dtype("u1"): 3, np.dtype("i8"): 5}
DISCONNECTED = 3


def c_can_send(value):
    """The C library has no lists of maps, and no lists that mix large integers with floats."""
    if isinstance(value, dict):
        return all(map(c_can_send, value.values()))
    if isinstance(value, list):
        return not any(isinstance(one, dict) or (type(one) is int and one > 2**53) for one in value)
    return not isinstance(value, np.ndarray) or value.dtype in TYPES


def _target(arg, value, alive):
    """Describes a value that lies outside `arg`, and returns it."""
    if isinstance(value, dict):
        arg.kind = MAP
        return _args(value, alive)
    if isinstance(value, str):
        arg.kind = TEXT
        return ctypes.create_string_buffer(value.encode())
    if isinstance(value, list) and (not value or isinstance(value[0], str)):
        arg.kind, arg.rows, arg.width = TEXTS, len(value), 1
        return (c_char_p * len(value))(*(text.encode() for text in value))
    alive.append(array := np.asarray(value))
    if isinstance(value, list):
        arg.kind = VECTOR if array.ndim == 1 else ROWS
        arg.rows, arg.width = np.atleast_2d(array).shape
        return (c_double * array.size)(*array.flat)
    arg.kind, arg.rows = COLUMN, len(array)
    return Array(array.ctypes.data, TYPES[array.dtype], math.prod(array.shape[1:]))


def _args(values, alive):
    args = (Arg * (len(values) + 1))()
    for arg, (key, value) in zip(args, values.items(), strict=False):
        alive.append(key.encode())
        arg.key = alive[-1]
        if isinstance(value, int) and abs(value) > 2**53:
            arg.kind, arg.rows, arg.width = INTEGER, value % 2**64 >> 32, value % 2**32
        elif isinstance(value, int | float):
            arg.kind, arg.number = BOOL if isinstance(value, bool) else NUMBER, value
        elif value is not None:
            alive.append(target := _target(arg, value, alive))
            arg.data = ctypes.addressof(target)
    return args


def _image(alive, id, image=None, pixels=None, values=None, **args):
    alive.append(others := _args(args, alive))
    described = Image(id.encode(), args=ctypes.addressof(others))
    if image:
        described.image, described.size = ctypes.cast(image, c_void_p), len(image)
    elif values is not None:
        alive.append(values := np.ascontiguousarray(values))
        described.values = Array(values.ctypes.data, TYPES[values.dtype])
        described.height, described.width = values.shape
    else:
        described.pixels = pixels.ctypes.data
        described.height, described.width, described.channels = pixels.shape
    return described


class CClient:
    def __init__(self, address, plan, path):
        self.library = ctypes.CDLL(str(path))
        self.library.scast_connect.restype = POINTER(c_int)
        self.library.scast_error.restype = c_char_p
        options = Options(address.encode(), None, TIMEOUT, plan.drop, plan.reconnect)
        self.client = self.library.scast_connect(ctypes.byref(options))
        assert self.client, self.library.scast_error()

    def call(self, method, args):
        alive = []
        if method in ("sync", "close"):
            status = getattr(self.library, f"scast_{method}")(self.client)
        elif method == "texture":
            status = self.library.scast_texture(self.client, ctypes.byref(_image(alive, **args)))
        else:
            send = (
                self.library.scast_call
                if method in ("create", "stats")
                else self.library.scast_send
            )
            status = send(self.client, method.encode(), _args(args, alive))
        if status:
            raise (Lost if status == DISCONNECTED else Refused)(self.library.scast_error().decode())

    def exit(self):
        ctypes.CDLL(None).exit(0)
