"""Where a text's case, accents and signs are its meaning, and where spaces and articles are not."""

import re
import unicodedata

from reflectlab.checks.text.folding import Span
from reflectlab.checks.text.grammar import asks, pattern
from reflectlab.checks.text.mentions import Question
from reflectlab.checks.values.texts import comparable, same_text

_OPTION = re.compile(r"(?<![\w-])--?[A-Za-z]+|[%\\][A-Za-z]\b")
_FORMULA = re.compile(r"(?:[A-Z][a-z]?\d*){1,6}")
_SIGNED_CODE = re.compile(
    r"(?:~|\.\.?)?/\S+|[~^]\d+\.\d+\.\d+|\*\.\w+|%[A-Za-z]|_\w*[^\W_]|__\w+|[^\W_]\w*_"
    r"|[a-z][\w ]*\*+|\S*\w(?:\[\])+|[\d*/,-]+(?: [\d*/,-]+){3,4} \*",
    re.ASCII,
)
"""Such as a path, a pointer or a line of cron, whose outer signs are no decoration."""
_IDLE_SPACE = re.compile(r" ?([;:&=<>+≤≥]|(?<!\d),|,(?! ?\d)) ?|(?<=\d) ?(x) ?(?=\d|$)")


def options_in(text: str) -> list[str]:
    """Such as `-R` and `%Y`."""
    return _OPTION.findall(text.replace("–", "-").replace("−", "-"))


def differs_by_case(answer: str, key: str, prompt: str) -> bool:
    """Whether texts that are otherwise the same are two things, as `-r` and `-R` or Co and CO."""
    pairs = zip(options_in(answer), options_in(key), strict=False)
    if any(ours != theirs and ours.lower() == theirs.lower() for ours, theirs in pairs):
        return True
    if answer == key or answer.lower() != key.lower():
        return False
    if re.fullmatch(r"(?i)(?:([a-z])\1)+", key) and asks(prompt, "asks_for_a_genotype"):
        return True
    are_formulas = _FORMULA.fullmatch(answer) and _FORMULA.fullmatch(key)
    return bool(are_formulas) and asks(prompt, "asks_for_a_formula")


def differs_by_accents(answer: str, key: str, prompt: str) -> bool:
    """An accent may be left off, unless it is what the question is about."""
    if answer.isascii() and key.isascii():
        return False
    ours, theirs = (unicodedata.normalize("NFC", it).lower() for it in (answer, key))
    accented = r"[^\W\d_a-z]"
    differ = re.findall(accented, ours) != re.findall(accented, theirs)
    return differ and asks(prompt, "asks_for_accents")


def lacks_signs(reply: str, read: Span, key: str) -> bool:
    """Whether the words that were read stand without the key's outer signs, or with others."""
    if not _SIGNED_CODE.fullmatch(key):
        return False
    near = reply[max(0, read[0] - len(key)) : read[1] + len(key) + 3]
    near = re.sub(r"\\(?=[_*])", "", near)
    spelt = r"\s*".join(map(re.escape, key.replace(" ", "")))
    bold = r"(?(1)\*\*)" if key.endswith("*") else r"(?:\*\*)?"
    whole = rf"(?<![~./*^\w])(\*\*)?{spelt}{bold}(?![*\w\[]| \*(?!\*))"
    return not re.search(whole, near, re.IGNORECASE)


def same_but_for_layout(answer: str, key: str, question: Question) -> bool:
    """`1920 × 1080` is `1920x1080`, `o Sol` is `Sol`, and `de 1939 a 1945` is `1939-1945`."""
    if asks(question.prompt, "asks_for_a_form"):
        return False
    article = pattern(r"(?i)<article> (?=\w)", question.lang)
    ours, theirs = article.match(answer), article.match(key)
    # The capital of "A positive" may be more than an article.
    if ours and not theirs and (ours[0].islower() or answer[ours.end()].isupper()):
        answer = answer[ours.end() :]
    elif theirs and not ours and theirs[0].islower():
        key = key[theirs.end() :]
    if same_text(answer, key):
        return True
    if not (answer + key).replace("×", "").isascii():
        return False
    if re.fullmatch(r"\([^;]*, [^;]*\)", key):
        answer = re.sub("[,;] ?", ", ", answer)
    return _tight(answer, question) == _tight(key, question)


def _tight(text: str, question: Question) -> str:
    text = comparable(text).replace("×", "x")
    span = pattern(r"(?:<opens_a_range>|<between>) (\d+)(?:-| <conjunction> )(\d+)", question.lang)
    if ends := span.fullmatch(text):
        return f"{ends[1]}-{ends[2]}"
    return _IDLE_SPACE.sub(lambda it: it[it.lastindex or 0], text)
