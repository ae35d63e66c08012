"""A relay on loopback that delays, splits, stalls and cuts the stream both ways."""

import random
import socket
import threading
import time
from contextlib import suppress


class Relay:
    def __init__(self, seed):
        self._listener = socket.socket()
        # A small buffer lets a stall reach the client soon.
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 18)
        self._listener.bind(("127.0.0.1", 0))
        self._listener.listen()
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.port = None  # The server's, or None while there is none.
        self.flowing = threading.Event()
        self.flowing.set()
        self.delay = 0  # The most seconds before each read is passed on.
        self.splits = 0  # How many more reads are passed on in pieces.
        self.cut_after = None  # How many more of the client's bytes get through.
        self._dice = random.Random(seed)

    def start(self):
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            near = self._listener.accept()[0]
            threading.Thread(target=self._serve, args=(near,), daemon=True).start()

    def _serve(self, near):
        with near, socket.socket() as far:
            port = self.port
            if port is None or far.connect_ex(("127.0.0.1", port)):
                return
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            back = threading.Thread(target=self._pump, args=(far, near, False), daemon=True)
            back.start()
            self._pump(near, far, True)
            back.join()

    def _pump(self, source, sink, inward):
        with suppress(OSError):
            while data := source.recv(1 << 18):
                self.flowing.wait()
                left = self.cut_after if inward else None
                if left is not None:
                    self.cut_after = left - len(data) if left > len(data) else None
                self._pass_on(data[:left], sink)
                if left is not None and left <= len(data):
                    break
            else:
                sink.shutdown(socket.SHUT_WR)
                return
        for end in (source, sink):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _pass_on(self, data, sink):
        if self.delay:
            time.sleep(self._dice.uniform(0, self.delay))
        while self.splits > 0 and data and self._dice.random() < 0.8:
            self.splits -= 1
            size = self._dice.choice([1, 2, 7, len(data) // 2 + 1])
            sink.sendall(data[:size])
            data = data[size:]
            time.sleep(0.0002)
        sink.sendall(data)
