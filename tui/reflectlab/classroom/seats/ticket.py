"""A ticket: all that a seat's process is told, and its way to the teacher's process."""

import asyncio
import os
import socket
from pathlib import Path

import msgspec

from reflectlab.classroom.link import LONGEST_MESSAGE, Link

LOOPBACK = "127.0.0.1"
LINK, TERMINAL = "link", "terminal"


class Ticket(msgspec.Struct, frozen=True):
    id: str
    name: str
    lang: str
    """Of the interface, as the learner chose it on joining."""
    folder: Path
    handout: Path | None = None
    task_lang: str | None = None
    """The teacher's --lang."""
    port: int = 0
    secret: str = ""
    size: tuple[int, int] = (80, 24)

    async def connect(self) -> Link:
        """Set the link's handlers before `listen`, as the teacher's side may speak first."""
        return Link(
            *await asyncio.open_connection(sock=self.open_socket(LINK), limit=LONGEST_MESSAGE)
        )

    def open_socket(self, channel: str) -> socket.socket:
        connection = socket.create_connection((LOOPBACK, self.port))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        connection.sendall(f"{self.secret} {channel} {os.getpid()}\n".encode())
        return connection

    def as_line(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=str) + b"\n"

    @staticmethod
    def from_line(line: bytes) -> "Ticket":
        return msgspec.json.decode(line, type=Ticket, dec_hook=lambda kind, it: kind(it))
