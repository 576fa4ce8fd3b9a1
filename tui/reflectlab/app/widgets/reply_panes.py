"""The two panes that replies stream into."""

import time

from reflectlab.app.badges import BAD, DOUBTFUL, GOOD, LOOKS, MUTED
from reflectlab.app.prose.line import Line, our_line
from reflectlab.app.prose.markdown import Markdown, Styler
from reflectlab.app.prose.passage import Passage
from reflectlab.app.run_state import CallState, RunState
from reflectlab.app.widgets.pane import Pane
from reflectlab.core.events import (
    CallBegan,
    Event,
    FeedbackWritten,
    Progress,
    StepEnded,
    Streamed,
    VerdictRead,
)
from reflectlab.core.outcomes import Outcome, Verdict
from reflectlab.core.steps import Arm, ArmResult, CallStep, CheckStep, Origin, Role
from reflectlab.core.thinking import Piece

_NOTICEABLE_SILENCE = 2
_ORIGINS = {Origin.MODEL: "", Origin.FIXED: " · given, not a model's", Origin.PERSON: " · by hand"}


class ReplyPane(Pane):
    ROLE: Role

    def __init__(self) -> None:
        super().__init__(self.ROLE.title())
        self._passage: Passage | None = None
        self._call: CallState | None = None
        self._pending: list[Piece] = []
        self._empty = True
        self._changed = False

    def reset(self, state: RunState) -> None:
        self._passage, self._call, self._pending, self._empty = None, None, [], True
        self.show_hint(self.hint(state))
        self.set_status("")

    def hint(self, state: RunState) -> str:
        raise NotImplementedError

    def heading(self, call: CallState) -> str:
        raise NotImplementedError

    def styler(self, state: RunState) -> Styler:
        return Markdown()

    def take(self, event: Event, state: RunState) -> None:
        if isinstance(event, Progress):
            if event.address.role is not self.ROLE:
                return
            if isinstance(event.update, Streamed):
                self._pending += event.update.pieces
            elif self._passage:
                self._passage.explain_wait(event.update.reason)
                self._changed = True
        elif isinstance(event, CallBegan) and event.address.role is self.ROLE:
            self._call = state.calls[-1]
            self.add_heading(self.heading(self._call) + _ORIGINS[event.origin])
            self._passage = Passage(self.document, self.styler(state))
            self._passage.write([])
        elif isinstance(event, StepEnded) and event.step.address.role is self.ROLE:
            assert isinstance(event.step, CallStep)
            self._close(event.step)

    def _close(self, step: CallStep) -> None:
        self._end_passage()
        if failure := step.result.failure:
            symbol, colour = LOOKS[failure.outcome]
            self.add(our_line((failure.message, colour), gutter=((f"{symbol} ", colour),)))
        elif not step.result.text.strip():
            self.add(our_line(("The reply was empty.", f"italic {MUTED}")))

    def _end_passage(self) -> None:
        if self._passage:
            self._passage.write(self._pending)
            self._passage.close()
        self._pending, self._call, self._changed = [], None, True

    def stop(self) -> None:
        if self._call:
            self._end_passage()
            note = "Stopped, and not scored. Space starts this step again."
            self.add(our_line((note, DOUBTFUL), gutter=(("■ ", DOUBTFUL),)))

    def add(self, *lines: Line) -> None:
        self.document.replace_from(0 if self._empty else len(self.document.lines), lines)
        self._empty, self._changed = False, True

    def add_heading(self, heading: str) -> None:
        if not self._empty:
            self.add(our_line())
        if heading:
            self.add(our_line((f"{heading} ", f"bold {MUTED}"), rule=True))
        self.add()

    def highlight(self, span: tuple[int, int] | None, colour: str) -> None:
        if span and self._passage:
            self._passage.highlight(span, f"bold reverse {colour}")
            self._changed = True

    def draw(self) -> None:
        if self._pending and self._passage:
            self._passage.write(self._pending)
            self._pending, self._changed = [], True
        if self._changed:
            self._changed = False
            self.fit()
        self.set_status(_silence(self._call) if self._call else "")

    def text_to_copy(self) -> str:
        return self._passage.text.strip() if self._passage else self.text


def _silence(call: CallState) -> str:
    seconds = time.monotonic() - (call.heard_at or call.began)
    if seconds < _NOTICEABLE_SILENCE:
        return ""
    what = "silent for" if call.heard_at else "waiting for the first token,"
    return f"{what} {seconds:.0f} s"


class AuthorPane(ReplyPane):
    ROLE = Role.AUTHOR
    invitation = ""

    def hint(self, state: RunState) -> str:
        return self.invitation

    def heading(self, call: CallState) -> str:
        return {"answer": "first answer", "revise": "revised answer"}.get(call.name, "second try")

    def take(self, event: Event, state: RunState) -> None:
        super().take(event, state)
        if isinstance(event, StepEnded) and isinstance(event.step, CheckStep):
            self.highlight(event.step.grade.span, LOOKS[event.step.grade.outcome][1])


class CriticPane(ReplyPane):
    ROLE = Role.CRITIC
    _HINTS = {
        Arm.NONE: "Nobody reviews the answer in the arm none. Press a for another arm.",
        Arm.CRITIC: "The critic's review will appear here, step by step, and then its verdict.",
        Arm.TEST: "If the answer fails the check, the exact feedback sent will appear here.",
        Arm.RETRY: "No feedback is sent in the arm retry. A failed answer is only sampled again.",
    }

    def hint(self, state: RunState) -> str:
        return self._HINTS[state.arm]

    def heading(self, call: CallState) -> str:
        return ""

    def styler(self, state: RunState) -> Styler:
        # It brings in the readers, which the first screen can do without.
        from reflectlab.app.prose.review import Review

        return Review(state.task.lang)

    def take(self, event: Event, state: RunState) -> None:
        super().take(event, state)
        if isinstance(event, VerdictRead):
            self.highlight(event.span, GOOD if event.verdict is Verdict.CORRECT else BAD)
            if event.verdict is None:
                self.add(our_line(("No verdict.", DOUBTFUL), gutter=(("? ", DOUBTFUL),)))
        elif isinstance(event, FeedbackWritten):
            self.add_heading("feedback sent to the author")
            self.add(*map(our_line, event.text.split("\n")))
        elif (
            isinstance(event, ArmResult) and event.arm is Arm.TEST and event.first is Outcome.RIGHT
        ):
            self.add(our_line("The answer passed the check, so no feedback was sent."))
