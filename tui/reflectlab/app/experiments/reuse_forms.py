"""Forms that take a finished run as their input: other arms on its answers, and a new grading."""

import asyncio
from dataclasses import dataclass

from msgspec.structs import replace
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Label, Static

from reflectlab.api.downloads import refuse_unless_downloaded
from reflectlab.api.options import CHECKER_SECONDS
from reflectlab.app.experiments.arms_form import ArmsForm
from reflectlab.app.experiments.new_experiment import names_in
from reflectlab.app.widgets.choosers import Chooser
from reflectlab.app.widgets.inputs import FIELD_KEYS, LineInput, hint, problem
from reflectlab.core.errors import UserError
from reflectlab.core.settings import OwnChecker
from reflectlab.core.steps import Arm
from reflectlab.core.translation import tr
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.experiment.regrade import regrade
from reflectlab.runs.experiment.reuse import FirstAnswers
from reflectlab.runs.log.history import Entry
from reflectlab.runs.log.records import Plan
from reflectlab.tasks.lookup import find_tasks


@dataclass(frozen=True)
class ArmsOrder:
    plan: Plan
    limit: int | None = None
    concurrency: int | None = None


class OtherArmsScreen(ArmsForm[ArmsOrder]):
    def __init__(self, bench_state: BenchState, first: FirstAnswers) -> None:
        offered = bench_state.role_models.offered()
        super().__init__({}, first.arms, offered, "limit rounds concurrency")
        self._plan = first.past.header.plan
        self.numbers["rounds"].placeholder = str(self._plan.rounds)

    def compose(self) -> ComposeResult:
        with self.frame(tr("Other approaches on the same first answers")):
            yield from (*self.shared_fields(), self._remark)

    async def order(self) -> ArmsOrder:
        if (arms := self.chosen_arms()) == (Arm.NONE,):
            raise UserError(tr("Tick an approach, or name a critic."))
        limit, rounds, concurrency = map(self.number, self.numbers)
        await asyncio.to_thread(refuse_unless_downloaded, self.critics.names)
        plan = replace(self._plan, arms=arms, rounds=rounds or self._plan.rounds)
        return ArmsOrder(plan, limit, concurrency)


class RegradeScreen(Chooser[tuple[Entry, list[str]]]):
    """Closes with the new run, and what there is to say of it."""

    BINDINGS = [*FIELD_KEYS, Binding("enter", "regrade", show=False, priority=True)]

    def __init__(self, entry: Entry, own: OwnChecker | None) -> None:
        super().__init__()
        self._entry, self._seconds = entry, own.timeout if own else CHECKER_SECONDS
        self.key_source = LineInput(placeholder=tr("as they are now, or a corrected file"))
        self.checker = LineInput(
            own.command if own and entry.header.plan.own_checker else "",
            placeholder=tr("the tasks' checks, or your command"),
        )
        self._remark = Static(hint(tr("This makes a new run, and calls no model.")), id="problem")

    def compose(self) -> ComposeResult:
        keys = tr("tab next · enter regrade · esc cancel")
        with self.dialog(tr("Grade again"), keys).add_class("form"):
            yield Horizontal(Label(tr("Expected")), self.key_source)
            yield Horizontal(Label(tr("Checker")), self.checker)
            yield self._remark

    @work(exclusive=True)
    async def action_regrade(self) -> None:
        from reflectlab.patterns.own_checker.command import CommandChecker

        notes: list[str] = []
        named, command = names_in(self.key_source.value), self.checker.typed.strip()
        self._remark.update(hint(tr("Grading…")))
        try:
            keys = await asyncio.to_thread(find_tasks, named, tell=notes.append) if named else None
            checker = CommandChecker(command, self._seconds) if command else None
            entry = await regrade(self._entry, notes.append, checker, keys)
        except UserError as error:
            self._remark.update(problem(str(error)))
        else:
            if self.is_active:
                self.dismiss((entry, notes))
