"""What the table says of each kind of arm. The help, forms, panes and reports all read this.

`--help` reads it too, so an arm's file imports the engine and the records inside its functions.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, NamedTuple

from reflectlab.core.names import Role
from reflectlab.core.translation import tr_later

if TYPE_CHECKING:
    from reflectlab.patterns.attempts import ArmContext, Attempt
    from reflectlab.patterns.chain import Chain


class SecondTry(NamedTuple):
    """What the screen calls the author's new answer."""

    step: str = tr_later("revise")
    heading: str = tr_later("revised answer")
    finding: str = tr_later("revised")


class Count(NamedTuple):
    """The number that a label may give after a colon."""

    usual: int
    least: int
    most: int


class ArmKind(NamedTuple):
    name: str
    summary: str
    """One sentence for the help."""
    one_round: Callable[[ArmContext, Chain, Attempt], Awaitable[Attempt]]
    """Gives a new attempt, or the last one to let that stand."""
    plain_words: str = ""
    """A few words that stand beside its label, for someone who does not know that."""
    steps: tuple[Role, ...] = (Role.AUTHOR, Role.CHECKER)
    """Who acts in a round, in order."""
    uses_key: bool = False
    """Only failed answers are redone, so luck alone gives it fixes and it can break nothing."""
    control: str | None = None
    """The arm that it is tested against, since one that uses the key always beats `none`."""
    stops_when: Callable[[Attempt], bool] = lambda attempt: False
    """Under `--rounds`, whether an attempt needs no further round."""
    gives_verdict: bool = False
    """Its critic accepts or rejects the answer, and so is graded too."""
    critic_step: str = tr_later("review")
    """What the screen calls the critic's call."""
    turns_before_reveal: int | None = 1
    """How many calls the presenter may show before they give the finding away. None is all."""
    model_role: Role | None = None
    """The role whose model a label may name after a colon. `context.roles` then has it."""
    count: Count | None = None  # type: ignore[assignment]  # A tuple has a method of this name.
    repeats: bool = True
    """`--rounds` applies to it."""
    carries_on_the_chat: bool = True
    """The new answer follows the old one in one conversation, which the window has to hold."""
    is_usual: bool = False
    """It runs when `--arms` is not given."""
    second_try: SecondTry = SecondTry()
    part_names: tuple[str, ...] = ()
    """What the screen calls the author's calls that come before its new answer, by `part`."""
    pane_title: str = tr_later("Critic")
    pane_hint: str = ""
    """What the second pane says, in one row, while it is empty. Without it, that is the summary."""
    if_first_is_right: str = ""
    """What the second pane says when the arm had nothing to do."""

    def is_content(self, attempt: Attempt) -> bool:
        return (self.uses_key and attempt.is_right) or self.stops_when(attempt)

    def count_in(self, label: str) -> int:
        return int(label.partition(":")[2] or (self.count.usual if self.count else 1))

    def most_rounds(self, asked: int) -> int:
        return asked if self.repeats and self.answers_again else 1

    @property
    def answers_again(self) -> bool:
        return Role.AUTHOR in self.steps

    @property
    def has_critic(self) -> bool:
        return Role.CRITIC in self.steps

    @property
    def has_judges(self) -> bool:
        return Role.JUDGE in self.steps
