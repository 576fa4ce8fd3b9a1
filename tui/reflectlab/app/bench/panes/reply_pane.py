"""The reply pane, which replies stream into. Each has a section, so several can at once."""

import time
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, field

from reflectlab.app.bench.panes.agent_lines import call_line, result_lines
from reflectlab.app.bench.panes.grade_lines import feedback_lines
from reflectlab.app.bench.panes.vote_lines import vote_lines
from reflectlab.app.bench.run_state import CallState, RunState, evaluates, has_named_parts
from reflectlab.app.widgets.badges import BAD, DOUBTFUL, GOOD, LOOKS, MUTED
from reflectlab.app.widgets.pane.code import PYTHON, Code
from reflectlab.app.widgets.pane.document import Section
from reflectlab.app.widgets.pane.line import Line, our_line
from reflectlab.app.widgets.pane.markdown import Markdown, Styler
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.app.widgets.pane.passage import Passage
from reflectlab.core.events import (
    CallBegan,
    Event,
    FeedbackWritten,
    Progress,
    StepEnded,
    Streamed,
    ToolUsed,
    VerdictRead,
    VotesCounted,
    Waiting,
)
from reflectlab.core.outcomes import Outcome, Verdict
from reflectlab.core.steps import Address, ArmResult, CallStep, CheckStep, Role
from reflectlab.core.text import one_line
from reflectlab.core.thinking import Piece
from reflectlab.core.translation import tr, tr_later
from reflectlab.patterns.arms.table import arm_kind

_NOTICEABLE_SILENCE = 2
_PROTOCOLS = {
    "prompted": tr_later("no tool support: prompted protocol"),
    "mixed": tr_later("calls read from the text"),
}
_MOST_RESULTS = 100


@dataclass
class _Reply:
    call: CallState
    section: Section
    passage: Passage
    pending: list[Piece] = field(default_factory=list)
    step_id: str | None = None


class ReplyPane(Pane):
    def __init__(self, title: str, roles: Collection[Role], id: str) -> None:
        super().__init__(title, id)
        self._roles = roles
        self._open: dict[Address, _Reply] = {}
        self._ended: dict[Address, _Reply] = {}
        self._last_section: Section | None = None
        self._own_agent = False
        self._footnote = ""
        self.idle_note = ""
        """On the lower border, until there is a reply."""
        self._changed = False
        self._marked: tuple[Section, int, int] | None = None
        """The section and line of the last highlight, and where that starts in its reply."""
        self._pinned = False
        self._top: tuple[Section, int] | None = None
        """A section that is followed at its start, and a line of it that must be in sight."""

    def reset(self, hint: str) -> None:
        self._open, self._ended, self._last_section = {}, {}, None
        self._changed = True
        self._footnote, self._marked = "", None
        self._pinned, self._top = False, None
        self.show_hint(hint)

    @property
    def is_growing(self) -> bool:
        return bool(self._open)

    def pin_highlight(self) -> None:
        """Follow the highlighted answer or verdict, rather than whatever was written after it."""
        self._pinned = self.following = True
        self.set_status(self._status)
        self.fit()

    def action_scroll_end(self) -> None:
        self._pinned, self._top = False, None
        super().action_scroll_end()

    def _followed_row(self) -> int:
        if self._top:
            (section, index), first_row = self._top, self.document.first_row
            heading, below = first_row(max(0, section.start - 1)), section.start + index + 1
            return max(heading, min(first_row(below) - self.size.height, first_row(below - 1)))
        if not (self._pinned and self._marked):
            return super()._followed_row()
        section, index, start = self._marked
        index += section.start
        line = self.document.lines[index]
        column = sum(len(text) for text, _, at in line.runs if at < start)
        row = bisect_right(line.row_starts(self.document.width), column) - 1
        return max(0, self.document.first_row(index) + row - self.size.height // 2)

    def take(self, event: Event, state: RunState) -> None:
        if isinstance(event, Progress):
            if reply := self._open.get(event.address):
                if isinstance(event.update, Streamed):
                    reply.pending += event.update.pieces
                else:
                    reply.passage.explain_wait(_news(event.update))
                    self._changed = True
        elif isinstance(event, CallBegan):
            at = event.address
            if at.role is not Role.TOOL and self._shows(at) and (call := state.call_at(at)):
                self._begin(call, state)
        elif isinstance(event, StepEnded):
            if isinstance(step := event.step, CheckStep):
                grade = step.grade
                self._highlight(self._checked_in(step), grade.span, LOOKS[grade.outcome][1])
            elif reply := self._open.get(step.address):
                self._close(reply, step)
            elif step.address.role is Role.TOOL and self._shows(step.address):
                self._add_tool_use(step)
        elif Role.CRITIC in self._roles:
            self._take_evaluation(event, state)

    def _shows(self, at: Address) -> bool:
        role = Role.CRITIC if evaluates(at) else Role.AUTHOR if at.role is Role.TOOL else at.role
        return role in self._roles

    def _begin(self, call: CallState, state: RunState) -> None:
        at, name = call.address, state.plan.agent or call.heading
        notes = [tr("round {n}", n=at.round)] if state.rounds > 1 and at.round else []
        notes += [tr("part {n}", n=at.part + 1)] if at.part and not has_named_parts(at.arm) else []
        notes += call.notes
        alone = list(self._roles) == [Role.CRITIC] and not notes
        self._add_heading("" if alone else " · ".join([name, *notes]))
        self._own_agent, section = bool(state.plan.agent), self._add()
        self._open[at] = reply = _Reply(call, section, Passage(section, _styler(call, state)))
        reply.passage.write([])

    def _checked_in(self, check: CheckStep) -> _Reply | None:
        wanted = check.of or check.parent
        return next((it for it in self._ended.values() if it.step_id == wanted), None)

    def _take_evaluation(self, event: Event, state: RunState) -> None:
        if isinstance(event, VerdictRead) and (review := self._ended.get(event.address)):
            self._highlight(review, event.span, GOOD if event.verdict is Verdict.CORRECT else BAD)
            if event.verdict is None:
                self._remark(review, "?", tr("No verdict."), DOUBTFUL)
        elif isinstance(event, VotesCounted):
            if Role.AUTHOR not in self._roles:
                self.reset("")
                self._top = self._add(*vote_lines(event)), 0
            elif event.winner is not None:
                self._add_heading(tr("votes"))
                self._add(*vote_lines(event))
        elif isinstance(event, FeedbackWritten):
            self._add_heading(
                tr("sent to the author · round {n}", n=event.address.round)
                if state.rounds > 1
                else tr("feedback sent to the author")
            )
            grade = state.grades.get(event.address.round - 1)
            lines = list(feedback_lines(event.text, grade))
            errors = (at for at, line in enumerate(lines) if line.text and line.runs[0][1] == BAD)
            self._top = self._add(*lines), next(errors, 0)
        elif (
            isinstance(event, ArmResult)
            and event.first is Outcome.RIGHT
            and (note := arm_kind(event.arm).if_first_is_right)
        ):
            if self._last_section:
                self._add_heading("")
                self._add(our_line((tr(note), MUTED)))
            else:
                self.reset(tr(note))

    def _close(self, reply: _Reply, step: CallStep) -> None:
        result, reply.step_id = step.result, step.id
        if shown := [call.result for call in result.tool_calls if call.result]:
            # A learner's agent tells of its tools only at the end, and they came before its reply.
            lines = (line for text in shown[-_MOST_RESULTS:] for line in result_lines(text))
            reply.section.replace_from(0, lines)
            reply.passage = Passage(reply.section, Markdown())
            reply.pending = [Piece(result.thinking, thinking=True), Piece(result.text)]
        self._end(reply)
        self._footnote = tr(_PROTOCOLS.get(result.protocol, "")) or self._footnote
        if failure := result.failure:
            symbol, colour = LOOKS[failure.outcome]
            self._remark(reply, symbol, str(failure.why), colour)
        elif not (result.text.strip() or result.tool_calls):
            self._remark(reply, "", tr("The reply was empty."), f"italic {MUTED}")

    def _add_tool_use(self, step: CallStep) -> None:
        if not evaluates(step.address):
            calls = (call for message in step.request.messages for call in message.tool_calls)
            self._add(*map(call_line, calls), *result_lines(step.result.text, step.by_hand))
            return
        # The code is in the reply just above.
        self._add_heading(" · ".join([tr("output"), *([tr("by hand")] if step.by_hand else [])]))
        if output := step.result.text.strip("\n"):
            self._add(*map(our_line, output.split("\n")))
        if failure := step.result.failure:
            symbol, colour = LOOKS[failure.outcome]
            self._add(our_line((str(failure.why), colour), gutter=((f"{symbol} ", colour),)))
        elif not output:
            self._add(our_line((tr("It ran, and printed nothing."), f"italic {MUTED}")))

    def _end(self, reply: _Reply) -> None:
        reply.passage.finish(reply.pending)
        self._ended[reply.call.address] = self._open.pop(reply.call.address)
        self._changed = True

    def stop(self) -> None:
        for reply in list(self._open.values()):
            self._end(reply)
            note = tr("Stopped, and not scored. Space starts this step again.")
            self._remark(reply, "■", note, DOUBTFUL)

    def _remark(self, reply: _Reply, symbol: str, text: str, style: str) -> None:
        """A line of our own, under the reply that it is about."""
        line = our_line((text, style), gutter=((f"{symbol} ", style),) if symbol else ())
        reply.section.replace_from(len(reply.section.lines), [line])
        self._changed = True

    def _add(self, *lines: Line) -> Section:
        """A new section at the end. The first takes the place of the hint."""
        if not self._last_section:
            self._set_hint(None)
            self.document.replace_from(0, [])
        self._last_section = section = Section(self.document, self._last_section)
        section.replace_from(0, lines)
        self._changed, self._marked, self._top = True, None, None
        return section

    def _add_heading(self, heading: str) -> None:
        gap = [our_line()] if self._last_section else []
        rule = [our_line((f"{heading} ", f"bold {MUTED}"), rule=True)] if heading else []
        self._add(*gap, *rule)

    def _highlight(self, reply: _Reply | None, span: tuple[int, int] | None, colour: str) -> None:
        if span and reply:
            line = reply.passage.highlight(span, f"bold reverse {colour}")
            self._marked = None if line is None else (reply.section, line, span[0])
            self._changed = True

    def draw(self) -> None:
        silence = ""
        for reply in self._open.values():
            if reply.pending:
                reply.passage.write(reply.pending)
                reply.pending, self._changed = [], True
            silence = silence or ("" if self._own_agent else _silence(reply.call))
        if self._changed:
            self._changed = False
            self.fit()
        idle = "" if self._open or self._ended else self.idle_note
        self.set_status(silence or self._footnote or idle)

    def text_to_copy(self) -> str:
        replies = [*self._ended.values(), *self._open.values()]
        return replies[-1].passage.text.strip() if replies else self.text


def _news(update: Waiting | ToolUsed) -> str:
    if isinstance(update, Waiting):
        return update.reason
    return tr("A tool gave: {result}", result=one_line(update.result))


def _styler(call: CallState, state: RunState) -> Styler:
    writes_a_test = call.address.role is Role.AUTHOR and evaluates(call.address)
    markdown = Markdown(Code(PYTHON if state.asks_for_code or writes_a_test else ""))
    if call.address.role is Role.AUTHOR:
        return markdown
    # It brings in the readers, which the first screen can do without.
    from reflectlab.app.bench.panes.review import Review

    return Review(markdown)


def _silence(call: CallState) -> str:
    seconds = time.monotonic() - (call.heard_at or call.began)
    if seconds < _NOTICEABLE_SILENCE:
        return ""
    if call.heard_at:
        return tr("silent for {seconds:.0f} s", seconds=seconds)
    return tr("waiting for the first token, {seconds:.0f} s", seconds=seconds)
