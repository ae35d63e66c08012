"""A client's kernel may hold back small calls until the server has acknowledged earlier ones."""

import fcntl
import socket
import termios

import msgpack

from support.long_jobs import FLAGS


def test_a_call_with_no_reply_is_acknowledged_as_it_is_read(start_server):
    server = start_server(*FLAGS)
    watcher = server.connect()
    with socket.create_connection(("127.0.0.1", server.port)) as job:
        for step in range(1, 21):
            job.sendall(msgpack.packb([0, 0, "sync", []]))  # Replies make a kernel delay its ACKs.
            job.recv(4096)
            job.sendall(msgpack.packb([2, "step", []]))
            while watcher.call("stats")["steps"] < step:
                pass
            assert fcntl.ioctl(job, termios.TIOCOUTQ, bytes(4)) == bytes(4)
