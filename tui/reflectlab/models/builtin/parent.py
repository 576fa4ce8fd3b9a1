"""The app, as a child process sees it."""

import os
from collections.abc import Iterator

from reflectlab.models.builtin.messages import Message, decode, encode


class Parent:
    """Takes standard input and output for itself, so that no library's print can reach them."""

    def __init__(self) -> None:
        self._incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)

    def __iter__(self) -> Iterator[Message]:
        return map(decode, self._incoming)

    def send(self, message: Message) -> None:
        self._outgoing.write(encode(message))
        self._outgoing.flush()
