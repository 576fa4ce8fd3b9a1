"""Roles: the parts of a pattern that are handed to it, so that any of them can be replaced."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from reflectlab.checks.kinds.table import EFFECT_KINDS, find_kind
from reflectlab.checks.spec import NO_KEY
from reflectlab.core.explanations import explain
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.settings import RoleSettings
from reflectlab.core.steps import Effects, Result
from reflectlab.models.fixed import given_result
from reflectlab.models.model import Model
from reflectlab.tasks.task import Task

Checker = Callable[[Task, str], Awaitable[Grade]]

_SHORT = 2000
"""The characters of a prompt and a reply that are checked in about a millisecond."""


@dataclass(frozen=True)
class Actor:
    """A model, and how it is asked."""

    model: Model
    settings: RoleSettings = field(default_factory=RoleSettings)

    def at(self, temperature: float) -> "Actor":
        return Actor(self.model, replace(self.settings, temperature=temperature))


@dataclass(frozen=True)
class KeyChecker:
    """Compares a reply with the task's own key."""

    strict: bool = False
    may_hold_the_loop: bool = False
    """For a short check, which takes less than handing it to a thread does."""
    _short_grades: dict[tuple[str, str], Grade] = field(default_factory=dict, compare=False)
    """A short answer often comes again, in a revision or a vote."""

    def grade(self, task: Task, reply: str, thinking: str = "") -> Grade:
        from reflectlab.checks.grading import grade_effects, grade_reply
        from reflectlab.checks.kinds.effects import Trace

        if task.check == NO_KEY:
            why = explain("key.none", "The question has no key.")
            return Grade.because(Outcome.NO_ANSWER, why, keyless=True)
        if task.check.kind in EFFECT_KINDS:
            # A reply by itself has changed nothing.
            untouched = Effects(task.files or {}, task.memories or ())
            return grade_effects(task.check, Trace(reply, untouched, said=[thinking]))
        return grade_reply(
            task.check, reply, prompt=task.prompt, lang=task.lang, strict=self.strict
        )

    async def __call__(self, task: Task, reply: str) -> Grade:
        # `grade` needs the checker and no event loop.
        import asyncio

        if carried := _carried_grade(task, reply):
            return carried
        if not (self.may_hold_the_loop and _is_short(task, reply)):
            return await asyncio.to_thread(self.grade, task, reply)
        if (task.id, reply) not in self._short_grades:
            self._short_grades[task.id, reply] = self.grade(task, reply)
        return self._short_grades[task.id, reply]


def _is_short(task: Task, reply: str) -> bool:
    is_slow = task.check != NO_KEY and find_kind(task.check.kind).may_take_long
    return not is_slow and len(task.prompt) + len(reply) <= _SHORT


def _carried_grade(task: Task, reply: str) -> Grade | None:
    """A run may have had its own checker, or an agent whose work is no longer there to check.

    A probe checks anew, as it sets a reply beside copies that no run has graded.
    """
    grade = task.provenance.grade if task.provenance and not task.probe else None
    return grade if grade and reply == given_result(task.reply or "").text else None


async def missing_checker(task: Task, reply: str) -> Grade:
    """Another checker's grade could not be compared with the run's earlier ones."""
    why = explain(
        "checker.missing", "Your own checker graded this run. Start with --checker to go on."
    )
    return Grade.because(Outcome.DOWN, why)


@dataclass(frozen=True)
class Roles:
    author: Actor
    critic: Actor
    checker: Checker = field(default_factory=KeyChecker)


def unfit_grade(result: Result) -> Grade | None:
    """The grade of a reply that is not whole, which no checker is asked about."""
    failure = result.failure
    return Grade.because(failure.outcome, failure.why) if failure else None
