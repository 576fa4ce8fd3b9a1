"""Reflection: answer, have the answer evaluated, and answer again."""

from dataclasses import dataclass, replace

import msgspec

from reflectlab.checks.verdict import read_verdict
from reflectlab.core.events import FeedbackWritten, VerdictRead
from reflectlab.core.outcomes import Grade, Outcome, Verdict
from reflectlab.core.steps import CallStep, Message, Role
from reflectlab.models.fixed import FixedReply
from reflectlab.patterns.chain import Chain
from reflectlab.patterns.roles import Actor, Roles, unfit_grade
from reflectlab.patterns.script import Script

RETRY_TEMPERATURE = 0.7


@dataclass(frozen=True)
class Attempt:
    reply: CallStep
    grade: Grade
    reviewed: bool = False
    verdict: Verdict | None = None

    @property
    def text(self) -> str:
        return self.reply.result.text

    def followed_by(self, message: Message) -> list[Message]:
        return [*self.reply.request.messages, Message("assistant", self.text), message]


@dataclass(frozen=True)
class Reflection:
    roles: Roles
    script: Script
    revise_always: bool = True

    async def answer(self, chain: Chain) -> Attempt:
        author, task = self.roles.author, chain.task
        if task.reply is not None:
            author = replace(author, model=FixedReply(task.reply, task.finish_reason))
        return await self._attempt(chain, author, [self.script.question()])

    async def critic(self, chain: Chain, first: Attempt) -> Attempt:
        """A model reviews the answer, and the author reads the review."""
        review = await chain.ask(Role.CRITIC, self.roles.critic, [self.script.review(first.text)])
        if review.result.is_down:
            return replace(first, grade=unfit_grade(review.result) or first.grade)
        verdict = _announce_verdict(chain, review)
        final = first
        if self.revise_always or verdict is Verdict.INCORRECT:
            messages = first.followed_by(self.script.revise(review.result.text))
            final = await self._attempt(chain, self.roles.author, messages)
        return replace(final, reviewed=True, verdict=verdict)

    async def test(self, chain: Chain, first: Attempt) -> Attempt:
        """The author hears that the checker failed its answer, and nothing more."""
        if first.grade.outcome is Outcome.RIGHT:
            return first
        feedback = self.script.test_failed(first.grade)
        chain.driver.emit(FeedbackWritten(chain.address(Role.CHECKER), feedback.content))
        return await self._attempt(chain, self.roles.author, first.followed_by(feedback))

    async def retry(self, chain: Chain, first: Attempt) -> Attempt:
        """The control: a failed answer is sampled again, with no feedback."""
        if first.grade.outcome is Outcome.RIGHT:
            return first
        author = self.roles.author
        warmer = msgspec.structs.replace(author.settings, temperature=RETRY_TEMPERATURE)
        return await self._attempt(chain, Actor(author.model, warmer), [self.script.question()])

    async def _attempt(self, chain: Chain, author: Actor, messages: list[Message]) -> Attempt:
        reply = await chain.ask(Role.AUTHOR, author, messages)
        return Attempt(reply, await chain.check(self.roles.checker, reply))


def _announce_verdict(chain: Chain, review: CallStep) -> Verdict | None:
    verdict = span = None
    if not review.result.failure:
        reading = read_verdict(review.result.text, chain.task.lang)
        verdict, span = reading.verdict, reading.span
    chain.driver.emit(VerdictRead(review.address, verdict, span))
    return verdict
