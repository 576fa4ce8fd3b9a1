"""The ballot: the room's vote on an answer, and how the room and the critic have done so far."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from textual.content import Content

from reflectlab.app.widgets.badges import BAD, GOOD, MUTED
from reflectlab.app.widgets.key_labels import KeyLabels, pressing
from reflectlab.core.text import escape_controls
from reflectlab.core.translation import tr, tr_later, tr_plural

if TYPE_CHECKING:
    from reflectlab.classroom.ballot_box import BallotBox

_QUESTION = tr_later("Is the answer right?")
_SIDES = {True: ("y", tr_later("It is right"), GOOD), False: ("w", tr_later("It is wrong"), BAD)}
_LONGEST_BAR = 60
_KEY_AND_COUNT = 14
_MOST_DIGITS = 3
_LONGEST_SENT = 1000
_SECONDS_BETWEEN_COUNTS = 0.25


@dataclass
class Vote:
    """Each count is by what was said: True for “it is right”."""

    task: str = ""
    hands: dict[bool, int] = field(default_factory=lambda: {True: 0, False: 0})
    """What the teacher has counted."""
    sent: dict[bool, int] = field(default_factory=lambda: {True: 0, False: 0})
    """From the learners' devices. It is filled in only at the reveal."""
    truth: bool | None = None
    """Whether the answer was right, once that has been revealed."""
    critic_was_right: bool | None = None

    def total(self, says_right: bool) -> int:
        return self.hands[says_right] + self.sent[says_right]

    @property
    def lead(self) -> int | None:
        """By how many the room was right. None if nobody voted, or before the reveal."""
        if self.truth is None or not self.total(True) + self.total(False):
            return None
        return self.total(self.truth) - self.total(not self.truth)


def _shortened(text: str) -> str:
    """A long text keeps both its ends, as an answer usually stands last."""
    text, half = text.strip(), _LONGEST_SENT // 2
    return text if len(text) <= _LONGEST_SENT else f"{text[:half]} […] {text[-half:]}"


class Ballot(KeyLabels):
    DEFAULT_CSS = "Ballot { height: 3; padding: 0 2; text-wrap: nowrap; text-overflow: ellipsis; }"

    def __init__(self, votes: list[Vote], box: "BallotBox | None" = None) -> None:
        """There is a box while a class is on."""
        super().__init__()
        self.votes, self._box = votes, box
        self._asked: tuple[str, str] | None = None
        """The question and the answer that the devices show."""
        self._turnout = ""
        self._side = True
        """The one that digits are for."""
        self._typed: str | None = None

    def on_mount(self) -> None:
        if self._box:
            self.set_interval(_SECONDS_BETWEEN_COUNTS, self._count_turnout)

    def on_unmount(self) -> None:
        self._close_box()

    @property
    def vote(self) -> Vote:
        return self.votes[-1]

    @property
    def is_typing(self) -> bool:
        return self._typed is not None

    def open(self, task: str) -> None:
        """A vote on this task that is still open carries on."""
        if not self.votes or self.vote.task != task or self.vote.truth is not None:
            self.votes.append(Vote(task))
            self._close_box()
        self._point_at(True)

    def start_afresh(self) -> None:
        self.votes[:] = [Vote(self.vote.task, truth=self.vote.truth)]
        self._point_at(True)

    def ask_the_room(self, question: str, answer: str) -> None:
        if self._box and self._asked != (question, answer):
            self._asked = question, answer
            about = escape_controls(f"{_shortened(question)}\n\n→ {_shortened(answer)}")
            self._box.open(_QUESTION, [label for _, label, _ in _SIDES.values()], about)
            self._count_turnout()

    def end_voting(self, truth: bool | None = None) -> None:
        """Only now are the devices' votes counted by side."""
        if self._box and self._asked and self.vote.truth is None:
            self.take_sent(*self._box.reveal(None if truth is None else [*_SIDES].index(truth)))
            self._count_turnout()

    def _close_box(self) -> None:
        if self._box and self._asked:
            self._asked, self._turnout = None, ""
            self._box.close()

    def _count_turnout(self) -> None:
        box, turnout = self._box, ""
        if box and box.is_open:
            turnout = tr_plural(
                "{n:,} of {total:,} has voted",
                "{n:,} of {total:,} have voted",
                box.cast_count,
                total=box.voter_count,
            )
        if turnout != self._turnout:
            self._turnout = turnout
            self.refresh()

    def take_sent(self, right: int, wrong: int) -> None:
        """Votes that were not counted by hand. They are added to the hands."""
        if self.vote.truth is None:
            self.vote.sent = {True: right, False: wrong}
            self.refresh()

    def count(self, says_right: bool, by: int) -> None:
        self._set(says_right, self.vote.hands[says_right] + by)
        self._point_at(says_right)

    def type(self, digit: str) -> None:
        """No digit rubs the last one out."""
        if self.vote.truth is None:
            shown = str(self.vote.hands[self._side])
            typed = (self._typed or "") + digit if digit else shown[:-1]
            self._typed = typed.lstrip("0")[:_MOST_DIGITS]
            self._set(self._side, int(self._typed or 0))

    def end_typing(self, go_on: bool) -> None:
        """After the count for “right” comes that for “wrong”."""
        to_wrong = go_on and self._side
        self._point_at(not to_wrong, "" if to_wrong else None)

    def settle(self, truth: bool) -> None:
        self.end_voting(truth)
        self.vote.truth = truth
        self._point_at(True)

    def score_critic(self, was_right: bool) -> None:
        self.vote.critic_was_right = was_right
        self.refresh()

    def _set(self, says_right: bool, hands: int) -> None:
        if self.vote.truth is None:
            self.vote.hands[says_right] = max(0, hands)
            self.refresh()

    def _point_at(self, side: bool, typed: str | None = None) -> None:
        self._side, self._typed = side, typed
        self.refresh()

    def render(self) -> Content:
        return Content("\n").join([self._row(True), self._row(False), self._last_row()])

    def _row(self, says_right: bool) -> Content:
        (key, label, colour), vote = _SIDES[says_right], self.vote
        width, truth = max(len(tr(it)) for _, it, _ in _SIDES.values()), f" ◀ {tr('so it was')}"
        room = max(1, min(self.size.width - width - len(truth) - _KEY_AND_COUNT, _LONGEST_BAR))
        total = vote.total(says_right)
        cells = total * min(2, room / max(vote.total(True), vote.total(False), 1))
        count = f"{total}+?" if self._turnout and total else "?" if self._turnout else str(total)
        is_marked = vote.truth is None and says_right is self._side
        row = Content.assemble(
            (f"{key} ", "bold $text-primary"),
            (f"{tr(label):<{width}} {'▸' if is_marked else ' '}", "bold"),
            (f"{count:>3} ", "bold reverse" if is_marked and self.is_typing else "bold"),
            (f" {'█' * round(cells)}", colour),
            (truth, "bold") if vote.truth is says_right else "",
        )
        return pressing(key, row)

    def _last_row(self) -> Content:
        if self.is_typing:
            return Content.styled(tr("Type the number of hands, then press enter."), MUTED)
        turnout = [Content.styled(self._turnout, "bold $text-accent")] if self._turnout else []
        if parts := [*turnout, *(Content.styled(it, "bold") for it in self._scores())]:
            return Content("  ·  ").join(parts)
        hint = tr("Type the number of hands, or press y or w for each.")
        return Content.styled(hint if self.vote.truth is None else "", MUTED)

    def _scores(self) -> list[str]:
        leads = [it.lead for it in self.votes if it.lead is not None]
        critic = [it.critic_was_right for it in self.votes if it.critic_was_right is not None]
        scores = []
        if leads:
            won, ties = sum(lead > 0 for lead in leads), leads.count(0)
            # Translators: how often the majority of the class judged an answer rightly.
            room = tr("The room: {won} of {total} right", won=won, total=len(leads))
            tied = tr_plural("{n:,} tie", "{n:,} ties", ties)
            scores.append(f"{room} ({tied})" if ties else room)
        if critic:
            # Translators: how often the critic judged an answer rightly.
            scores.append(
                tr("The critic: {won} of {total} right", won=sum(critic), total=len(critic))
            )
        return scores
