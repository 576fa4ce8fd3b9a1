"""Guesses at token counts, for when the server has not given one."""

import re
from collections.abc import Iterable

from reflectlab.core.steps import Message

# Small vocabularies spend a token on each digit, mark and accent, and on a few plain letters.
_SHORT_TOKEN = re.compile(r"[A-Za-z]{1,4}|[^ ]")
_TEMPLATE_TOKENS = 48
_MESSAGE_TOKENS = 8
CHARACTERS_A_TOKEN = 4


def likely_tokens(messages: Iterable[Message]) -> int:
    return sum(len(message.content) // CHARACTERS_A_TOKEN + _MESSAGE_TOKENS for message in messages)


def generous_tokens(messages: Iterable[Message]) -> int:
    """More than the messages take with nearly any tokenizer and chat template."""
    return _TEMPLATE_TOKENS + sum(
        max(_SHORT_TOKEN.subn("", message.content)[1], len(message.content) // 3) + _MESSAGE_TOKENS
        for message in messages
    )
