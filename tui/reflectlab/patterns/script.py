"""The script: what is said to the models. The key is never among it."""

from dataclasses import dataclass

from reflectlab.checks.kinds.table import find_kind, wants_answer_line
from reflectlab.core.conversation import Message
from reflectlab.core.judging import Rubric
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.prompts import Prompts, fill
from reflectlab.tasks.notices import is_notice
from reflectlab.tasks.prompts.instructions import word_limit
from reflectlab.tasks.task import Task
from reflectlab.tasks.transcript import transcript


@dataclass(frozen=True)
class Script:
    task: Task
    prompts: Prompts

    def _say(self, name: str, **values: str) -> Message:
        return Message("user", self.prompts.fill(name, format=self._format, **values))

    @property
    def _format(self) -> str:
        return self.prompts.fill(f"format_{self.task.check.kind}")

    def question(self) -> Message:
        return self._say("answer", question=self.task.question)

    def opening(self) -> list[Message]:
        """All that the author is sent for its first answer."""
        system = [Message("system", self.task.system)] if self.task.system else []
        return [*system, *self.task.history, self.question()]

    def review(self, answer: str) -> Message:
        question = transcript(self.task, self.task.question)
        return self._say("review", question=question, answer=answer.strip())

    def revise(self, review: str) -> Message:
        return self._say("revise", review=review.strip())

    def ask_test(self) -> Message:
        is_program = find_kind(self.task.check.kind).key_is_code
        name = "self_test_code" if is_program else "self_test"
        return self._say(name, available=self.prompts.fill("sandbox"))

    def tested(self, output: str | None) -> Message:
        """With no output at all, the author wrote no code."""
        if output:
            return self._say("self_test_output", output=output)
        return self._say("self_test_no_code" if output is None else "self_test_silent")

    def follow_up(self, words: str) -> Message:
        """An arm's own words to the author, with the instruction on the answer's format."""
        return Message("user", f"{words}\n\n{self._format}".strip())

    def agent_opening(self) -> list[Message]:
        facts = "\n".join(f"- {fact}" for fact in self.task.memories or ())
        memories = facts and self.prompts.fill("agent_memories", facts=facts)
        parts = self.task.system, self.prompts.fill("agent", memories=memories)
        system = Message("system", "\n\n".join(filter(None, parts)))
        return [system, *self.task.history, self.question()]

    def judge(
        self, rubric: Rubric, answer: str, criterion: str | None = None, knows_notices: bool = True
    ) -> Message:
        """What calls have in common comes first, where a server's prefix cache can keep it."""
        task, prompts = self.task, self.prompts
        longer = "ask_form" if rubric.sets_form else "ask_score"
        ask = "ask_yes_no" if criterion else longer if rubric.wants_more else "ask_digit"
        as_notice = is_notice(task) if knows_notices else bool(task.check.facts)
        text = prompts.fill(
            "judge_message" if as_notice else "judge",
            rubric=fill(rubric.text, max_words=word_limit(task)),
            question=transcript(self.task, task.bare_prompt),
            answer=answer.strip(),
            ask=prompts.fill(ask, criterion=fill(criterion or "", max_words=word_limit(task))),
        )
        return Message("user", text)

    def judge_pair(self, rubric: Rubric, first: str, second: str) -> Message:
        """A rubric's yes/no questions are listed, as what to look for."""
        text = "\n".join([rubric.text, *(f"- {it}" for it in rubric.criteria)])
        return self._say(
            "judge_pair",
            rubric=fill(text, max_words=word_limit(self.task)),
            question=transcript(self.task, self.task.bare_prompt),
            first=first.strip(),
            second=second.strip(),
            ask=self.prompts.fill("ask_choice" if rubric.wants_more else "ask_letter"),
        )

    def test_failed(self, grade: Grade) -> Message:
        if grade.feedback:
            return self._say("test_output", output=grade.feedback)
        if grade.outcome is Outcome.WRONG and grade.read:
            return self._say("test_failed", read=grade.read)
        unread = grade.outcome is not Outcome.WRONG and wants_answer_line(self.task.check.kind)
        return self._say("test_unread" if unread else "test_rejected")
