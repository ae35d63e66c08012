"""A tunnel on loopback that can hold up the calls of its first connection."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class Tunnel(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self._port = port
        self._first = threading.Lock()
        self._flowing, self._first_ended = threading.Event(), threading.Event()
        self._flowing.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @contextmanager
    def holding(self):
        """Afterwards, what it held has gone on, and the server has closed that connection."""
        self._flowing.clear()
        try:
            yield
        finally:
            self._flowing.set()
        assert self._first_ended.wait(30)

    def finish_request(self, client, _):
        is_first = self._first.acquire(blocking=False)
        with socket.create_connection(("127.0.0.1", self._port)) as server:
            back = threading.Thread(target=self._pump, args=(server, client, False), daemon=True)
            back.start()
            self._pump(client, server, is_first)
            back.join()
        if is_first:
            self._first_ended.set()

    def _pump(self, source, sink, may_hold):
        """It reads to the end, even when the other side has gone."""
        with suppress(OSError):
            while data := source.recv(1 << 20):
                if may_hold:
                    self._flowing.wait()
                with suppress(OSError):
                    sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
