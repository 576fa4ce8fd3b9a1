"""Setting a model's thinking apart from its reply, when both arrive as one text."""

import re

from msgspec import Struct

_TAGS = ("<think>", "</think>", "<thinking>", "</thinking>", "[think]", "[/think]")
# A tag after a backtick is being talked about, not used.
_TAG = re.compile("(?<!`)(?:" + "|".join(map(re.escape, _TAGS)) + ")", re.IGNORECASE)
_TAG_STARTS = {tag[:end] for tag in _TAGS for end in range(1, len(tag))}
_LONGEST_TAG = max(map(len, _TAGS))


class Piece(Struct, frozen=True):
    """A stretch of a reply, in the order that it arrived."""

    text: str
    thinking: bool = False
    rethink: bool = False
    """All the text before this piece has turned out to be thinking."""


class ThinkingSplitter:
    """Sorts a stream into text and thinking, wherever its chunks happen to end."""

    def __init__(self) -> None:
        self._text: list[str] = []
        self._thinking: list[str] = []
        self._held = ""
        self._before = ""
        self._inside = False
        self._seen_tag = False

    @property
    def text(self) -> str:
        return "".join(self._text)

    @property
    def thinking(self) -> str:
        return "".join(self._thinking)

    def feed(self, content: str) -> list[Piece]:
        start = len(self._before)
        content = self._before + self._held + content
        pieces = []
        for tag in _TAG.finditer(content, start):
            pieces += self._keep(content[start : tag.start()])
            pieces += self._cross(closing="/" in tag[0])
            start = tag.end()
        end = _start_of_unfinished_tag(content, start)
        self._before, self._held = content[max(0, end - 1) : end], content[end:]
        return pieces + self._keep(content[start:end])

    def feed_thinking(self, thinking: str) -> list[Piece]:
        """Take thinking that the server has already set apart."""
        self._thinking.append(thinking)
        return [Piece(thinking, thinking=True)]

    def finish(self) -> list[Piece]:
        held, self._held = self._held, ""
        return self._keep(held)

    def _keep(self, text: str) -> list[Piece]:
        if not text:
            return []
        (self._thinking if self._inside else self._text).append(text)
        return [Piece(text, self._inside)]

    def _cross(self, closing: bool) -> list[Piece]:
        # Some chat templates put the opening tag in the prompt, so only the closing one arrives.
        opened_in_prompt = closing and not self._seen_tag
        self._inside, self._seen_tag = not closing, True
        if not opened_in_prompt:
            return []
        self._thinking += self._text
        self._text = []
        return [Piece("", rethink=True)]


def _start_of_unfinished_tag(content: str, earliest: int) -> int:
    earliest = max(earliest, len(content) - _LONGEST_TAG)
    start = max(content.rfind("<", earliest), content.rfind("[", earliest))
    return start if start >= 0 and content[start:].lower() in _TAG_STARTS else len(content)


def split_thinking(reply: str) -> tuple[str, str]:
    """The text and the thinking of a whole reply."""
    splitter = ThinkingSplitter()
    splitter.feed(reply)
    splitter.finish()
    return splitter.text, splitter.thinking
