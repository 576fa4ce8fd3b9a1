"""Pages: what the guide shows at one step, worded from the run's facts."""

import re
from dataclasses import dataclass

from textual.content import Content

from reflectlab.app.lessons.places import Place
from reflectlab.app.lessons.screen_words import as_on_screen
from reflectlab.core.languages import Lang
from reflectlab.core.text import escape_controls
from reflectlab.core.translation import NOTATIONS
from reflectlab.lessons.facts import Facts, Figure, holds
from reflectlab.lessons.lesson import PLACEHOLDER, LessonStep, Text, in_language

_MARKED = re.compile(r"(\*\*.+?\*\*|`[^`]+`)")
_STYLES = {"*": "bold", "`": "bold $text-primary"}
_SINGLE_BREAK = re.compile(r"(?<!\n) *\n *(?!\n)")


@dataclass(frozen=True)
class Answer:
    """A choice that the learner made, and those that the run bore out."""

    chosen: Content
    right: tuple[Content, ...]

    @property
    def is_right(self) -> bool:
        return self.chosen in self.right


@dataclass(frozen=True)
class Prediction:
    number: int
    """Of its step, from 0."""
    choice: int


@dataclass
class Page:
    number: int
    """Of its step, from 0."""
    step: LessonStep
    words: Content
    facts: Facts
    """As they stood when it was reached, so that its words never change under the reader."""
    place: Place
    pending: Prediction | None = None
    predicted: Answer | None = None
    cursor: int = 0
    answered: Answer | None = None
    failed: bool = False
    """Its scene could not be opened, and its words say why."""
    went_offline: bool = False
    """The server failed, and the scene starts again here without it."""
    held_back: bool = False
    """A key or a click was, so as not to spoil a prediction."""

    @property
    def is_asking(self) -> bool:
        return bool(self.step.choices) and not self.answered


def worded(text: Text, lang: Lang, facts: Facts) -> Content:
    """The marks are read before the facts go in, so a model's words stay plain text."""
    source = _SINGLE_BREAK.sub(" ", escape_controls(in_language(text, lang)).strip())
    parts = []
    for place, part in enumerate(_MARKED.split(source)):
        plain = part.strip(part[0]) if place % 2 else part
        plain = as_on_screen(plain) if place % 2 and part[0] == "`" else plain
        filled = PLACEHOLDER.sub(lambda found: _said(facts.get(found[1], "–"), lang), plain)
        parts.append((filled, _STYLES[part[0]] if place % 2 else ""))
    return Content.assemble(*parts)


def _said(fact: str, lang: Lang) -> str:
    """In Polish and Portuguese, the comma of 19,883 would be a decimal mark."""
    return NOTATIONS[lang].respell(fact) if isinstance(fact, Figure) else fact


def step_words(step: LessonStep, lang: Lang, facts: Facts) -> Content | None:
    """Whatever names a fact that the run has not settled is left unsaid."""

    def is_known(text: Text) -> bool:
        return all(name in facts for name in PLACEHOLDER.findall(in_language(text, lang)))

    cases = (it.say for it in step.cases if holds(it.when, facts) and is_known(it.say))
    if not (step.plain or is_known(step.say)):
        return None
    typed = Content(escape_controls(in_language(step.say, lang)).strip())
    own = typed if step.plain else worded(step.say, lang, facts)
    texts = [it for it in (own, worded(next(cases, ""), lang, facts)) if it]
    return Content(" ").join(texts) if texts else None


def settle(step: LessonStep, choice: int, lang: Lang, facts: Facts) -> Answer:
    right = (it for it in step.choices if it.right and holds(it.right, facts))
    chosen = worded(step.choices[choice].say, lang, facts)
    return Answer(chosen, tuple(worded(it.say, lang, facts) for it in right))
