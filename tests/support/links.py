"""What may lie between a page and `spritecast web`: a slow link, and a real reverse proxy."""

import asyncio
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

PACKET = 4096


class SlowLink:
    """A TCP relay on loopback, in front of a link's port. `link` is that link through the relay.

    Each way, it carries `bits` a second and adds `delay` seconds. Its queue has no limit, so a
    sender that overfills it is late. While `flowing` is clear, it carries nothing.
    """

    def __init__(self, link: str, bits: float = 10e6, delay: float = 0.05) -> None:
        self._port, self._bits, self._delay = urlsplit(link).port, bits, delay
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.link = link.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/", 1)
        self.flowing, self._ending = threading.Event(), threading.Event()
        self.flowing.set()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self) -> "SlowLink":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ending.set()
        self._thread.join()

    async def _serve(self) -> None:
        server = await asyncio.start_server(self._join, sock=self._listener)
        await asyncio.to_thread(self._ending.wait)
        server.close()

    async def _join(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.CancelledError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await asyncio.gather(self._carry(reader, far_writer), self._carry(far_reader, writer))
        writer.close()

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        packets: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def take() -> None:
            free_at, data = 0.0, b"start"
            while data:
                data = await reader.read(PACKET)
                free_at = max(free_at, time.monotonic()) + len(data) * 8 / self._bits
                packets.put_nowait((free_at + self._delay, data))

        async def give() -> None:
            while True:
                due, data = await packets.get()
                while due > time.monotonic() or not self.flowing.is_set():
                    await asyncio.sleep(due - time.monotonic() if self.flowing.is_set() else 0.05)
                if not data:
                    return
                writer.write(data)

        try:
            await asyncio.gather(take(), give())
        finally:
            writer.close()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def nginx(folder: Path, port: int, locations: str) -> Iterator[None]:
    """nginx on a loopback port, with these `location` blocks."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    assert program, "install nginx"
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off;
            {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{ listen 127.0.0.1:{port}; proxy_http_version 1.1; {locations} }}
        }}""")
    command = [program, "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process:
        try:
            while not (folder / "nginx.pid").exists():  # It is written once the port is open.
                assert process.poll() is None
                time.sleep(0.02)
            yield
        finally:
            process.terminate()
