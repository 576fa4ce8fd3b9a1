"""Lesson file: it is data. Its texts only have facts put into them, and nothing is run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from reflectlab.core.errors import UserError
from reflectlab.core.languages import LANGUAGES, Lang
from reflectlab.core.steps import Arm
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.core.user_toml import parse_toml
from reflectlab.lessons.facts import known_fact, read_condition
from reflectlab.patterns.arms.table import ARMS

FORMAT = 1
LONGEST_FILE = 500_000
QUICK_TOKENS = 200
"""The limit of a live reply, which keeps a task under a minute on the built-in model."""
PLACEHOLDER = re.compile(rf"\{{((?:{'|'.join(ARMS)})\.[a-z_]+|[a-z_.]+)\}}")
_KEYS = re.compile(r"((ctrl\+)?[a-z0-9]+|[A-Z])( ((ctrl\+)?[a-z0-9]+|[A-Z])){0,7}")

Text = str | dict[str, str]
"""One for every language, or one for each."""
Look = Literal["author", "critic", "checker", "tokens", "list", "report"]
_Limit = Annotated[int, Meta(ge=1, le=1_000_000)]
_Part = TypeVar("_Part", bound=Struct)


def in_language(text: Text, lang: Lang) -> str:
    return text if isinstance(text, str) else text[lang]


class Scene(Struct, frozen=True, forbid_unknown_fields=True):
    """What a step opens."""

    screen: Literal["bench", "experiments", "prompts"] = "bench"
    task: Text = ""
    """With neither this nor a recording, the task in hand stays."""
    recording: Text = ""
    like: Text = ""
    """Prefer a recorded task that ended like this to the one named."""
    source: Literal["chosen", "recording", "stand-in"] = "chosen"
    arm: str = Arm.CRITIC
    """A name in the table of arms. A label could send the learner's task to another server."""
    guard: bool = True
    max_tokens: _Limit | None = None
    author: tuple[Text, ...] = ()
    """A stand-in's replies, in turn."""
    critic: tuple[Text, ...] = ()
    judge: tuple[Text, ...] = ()
    fault: Literal["down", "cut_off"] | None = None
    """How the stand-in author's first call ends."""


class Case(Struct, frozen=True, forbid_unknown_fields=True):
    say: Text
    when: str = ""


class LessonChoice(Struct, frozen=True, forbid_unknown_fields=True):
    say: Text
    right: str | bool = False
    ends: bool = False
    """It finishes the lesson, whose other steps are for those who choose to go on."""


class LessonStep(Struct, frozen=True, forbid_unknown_fields=True):
    when: str = ""
    open: Scene | None = None
    again: bool = False
    """Open the last scene again, on a recording or on its stand-ins."""
    look: Look | None = None
    find: str = ""
    """That pane is scrolled to the line that starts with this."""
    say: Text = ""
    plain: bool = False
    """`say` is shown as it was typed, with no marks or facts."""
    cases: tuple[Case, ...] = field(default=(), name="case")
    """The first that holds is said after `say`."""
    choices: Annotated[tuple[LessonChoice, ...], Meta(max_length=6)] = field(
        default=(), name="choice"
    )
    explain: Text = ""
    press: str = ""
    until: str = ""
    roam: bool = False
    """The keys lead through a dialogue, or to another run, which the lesson then follows."""

    @property
    def is_prediction(self) -> bool:
        """The next step that presses a key settles it."""
        return any(it.right for it in self.choices) and not self.explain


class Lesson(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    title: Text
    summary: Text = ""
    lang: Lang = "en"
    """Of a lesson whose title is in one language."""
    max_tokens: _Limit = QUICK_TOKENS
    edition: _Limit = 1
    """Raised when the steps move, so that a place kept in the earlier ones is not used."""
    steps: Annotated[tuple[LessonStep, ...], Meta(max_length=200)] = field(default=(), name="step")

    @property
    def languages(self) -> list[Lang]:
        title = self.title
        return [self.lang] if isinstance(title, str) else [it for it in LANGUAGES if it in title]

    def nearest(self, lang: Lang) -> Lang:
        return lang if lang in self.languages else self.languages[0]

    def scene_at(self, place: int) -> Scene | None:
        """What that step opens, if anything."""
        if self.steps[place].again:
            return next((it.open for it in reversed(self.steps[:place]) if it.open), None)
        return self.steps[place].open

    @property
    def recordings(self) -> set[str]:
        """The names of those that it opens."""
        names = (step.open.recording for step in self.steps if step.open)
        return {in_language(it, lang) for it in names for lang in self.languages} - {""}


def parse_lesson(text: str, source: str) -> Lesson:
    """`source` names the file in any UserError."""
    with _blaming(source):
        table = _read_table(text)
    steps = table.get("step")
    for place, step in enumerate(steps if isinstance(steps, list) else ()):
        with _blaming(name_step(source, place)):
            _convert(step, LessonStep)
    with _blaming(source):
        lesson = _convert(table, Lesson)
        if not (lesson.title and lesson.languages):
            raise UserError(
                tr('It has no title. Add title = "…", or title.en, title.pl or title.pt.')
            )
        _check_texts(lesson, title=lesson.title, summary=lesson.summary)
        if not lesson.steps:
            raise UserError(tr('It has no steps. Add [[step]], and below it say = "…".'))
    for place, step in enumerate(lesson.steps):
        with _blaming(name_step(source, place)):
            _check_step(lesson, step)
            if step.again and (step.open or not lesson.scene_at(place)):
                raise UserError(
                    tr("again repeats an earlier step's open. Use it after one, alone.")
                )
            if step.is_prediction and not any(it.press for it in lesson.steps[place:]):
                raise UserError(
                    tr("No later step presses a key to settle this. Add one, or explain.")
                )
    return lesson


def name_step(file: str, place: int) -> str:
    return tr("{file}, step {number}", file=file, number=place + 1)


@contextmanager
def _blaming(where: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{where}: {error}") from None


def _read_table(text: str) -> dict[str, Any]:
    if len(text) > LONGEST_FILE:
        raise UserError(
            tr("It is over {most:,} characters. Split it into several lessons.", most=LONGEST_FILE)
        )
    table = parse_toml(text)
    version = table.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise UserError(tr("It was written for a newer reflectlab. Upgrade to open it."))
    if version != FORMAT:
        raise UserError(
            tr(
                "It does not say its format. Begin it with the line: format = {number}",
                number=FORMAT,
            )
        )
    return table


def _convert(table: object, kind: type[_Part]) -> _Part:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        cause = one_line(str(error)).replace("Object ", "It ").replace(" - at `$.", " in `")
        raise UserError(
            tr("{cause}. Compare it with the fields in docs/reference/teaching.md.", cause=cause)
        ) from None


def _check_step(lesson: Lesson, step: LessonStep) -> None:
    if not (step.say or step.cases):
        raise UserError(tr('It says nothing. Add say = "…".'))
    if bool(step.press) != bool(step.until.strip()):
        raise UserError(
            tr('press and until go together, as in press = "space" and until = "first".')
        )
    if step.press and not _KEYS.fullmatch(step.press):
        raise UserError(
            tr('press takes up to 8 keys by name, as in "space" or "d ctrl+s". Mend it.')
        )
    if step.press and step.choices:
        raise UserError(tr("It has both choices and press. Make them two steps."))
    if (step.choices or step.explain) and not (
        step.choices[1:] and any(it.right or it.ends for it in step.choices)
    ):
        raise UserError(tr("A question needs two [[step.choice]] or more. Give one right = true."))
    rights = (it.right for it in step.choices if isinstance(it.right, str))
    for condition in (step.when, step.until, *rights, *(it.when for it in step.cases)):
        read_condition(condition)
    _check_texts(lesson, say=step.say)
    parts: tuple[Case | LessonChoice, ...] = (*step.cases, *step.choices)
    for text in (step.explain, "" if step.plain else step.say, *(part.say for part in parts)):
        _check_texts(lesson, **{"explain" if text is step.explain else "say": text})
        for lang in lesson.languages:
            for name in PLACEHOLDER.findall(in_language(text, lang)):
                known_fact(name)
    if step.open:
        _check_scene(lesson, step.open)


def _check_scene(lesson: Lesson, scene: Scene) -> None:
    if scene.arm not in ARMS:
        arm, arms = one_line(scene.arm, 60), ", ".join(ARMS)
        raise UserError(
            tr("There is no arm “{arm}”. Set open.arm to one of: {arms}.", arm=arm, arms=arms)
        )
    _check_texts(lesson, task=scene.task, recording=scene.recording, like=scene.like)
    for lang in lesson.languages:
        read_condition(in_language(scene.like, lang))
    for reply in (*scene.author, *scene.critic, *scene.judge):
        _check_texts(lesson, reply=reply)
    if scene.screen != "bench" and not scene.recording:
        raise UserError(
            tr('The {screen} screen needs a run. Add open.recording = "NAME".', screen=scene.screen)
        )
    if scene.fault and not scene.author:
        raise UserError(tr('A fault is a stand-in\'s. Add its reply, as open.author = ["…"].'))


def _check_texts(lesson: Lesson, **texts: Text) -> None:
    for name, text in texts.items():
        if isinstance(text, str):
            continue
        if unknown := sorted(set(text) - set(LANGUAGES)):
            key, known = f"{name}.{one_line(unknown[0], 20)}", ", ".join(LANGUAGES)
            raise UserError(tr("{key} is no language. Use {known}.", key=key, known=known))
        if missing := [lang for lang in lesson.languages if lang not in text]:
            raise UserError(
                tr("The title is in {lang} too. Add {key}.{lang}.", lang=missing[0], key=name)
            )
