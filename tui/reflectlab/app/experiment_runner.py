"""Experiment runner: the run that goes on in the app, whichever screen is in front."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from textual.app import App
from textual.worker import Worker

from reflectlab.app.giving_way import GivingWay
from reflectlab.core.errors import UserError
from reflectlab.core.events import Emit, Event, Progress, Waiting
from reflectlab.core.outcomes import Outcome
from reflectlab.core.translation import tr, tr_number
from reflectlab.runs.log.history import Entry

if TYPE_CHECKING:
    from reflectlab.runs.experiment.experiment import Experiment


@dataclass
class PromptsPlace:
    """Where the Prompts screen was, for when it is opened again."""

    entry: Entry | None = None
    view: str | None = None
    """None until one is chosen, and then the run's state decides."""
    prompt: str | None = None
    """The one whose messages are listed."""
    cursors: dict[str, int] = field(default_factory=dict)
    wrapper: bool = False


class ExperimentRunner:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._worker: Worker[None] | None = None
        self.experiment: Experiment | None = None
        self.batch: Sequence[Experiment] = ()
        """The runs that were ordered together, one for each model. `experiment` is among them."""
        self.watchers: list[Emit] = []
        self.giving_way = GivingWay()
        self.message = ""
        self.waiting = ""
        self.last_shown: Entry | None = None
        self.grid_place = 0, 1, 0
        """The cursor's row and column, and which filter, for when the screen is opened again."""
        self.prompts_place = PromptsPlace()
        self.form_changes: defaultdict[type, dict[int, Any]] = defaultdict(dict)

    @property
    def running(self) -> bool:
        return self._worker is not None and not self._worker.is_finished

    def start(self, batch: Sequence["Experiment"], concurrency: int | None = None) -> None:
        self.batch, self.experiment, self.message = batch, batch[0], ""
        self._worker = self._app.run_worker(self._run_each(concurrency))

    async def _run_each(self, concurrency: int | None) -> None:
        for experiment in self.batch:
            self.experiment, self.message, experiment.keeps_events = experiment, "", True
            experiment.give_way = self.giving_way
            await self._run(experiment, concurrency)

    async def _run(self, experiment: "Experiment", concurrency: int | None) -> None:
        try:
            await experiment.run(self._take, self._tell, concurrency)
        except UserError as error:
            self.message = str(error)
        else:
            self.message = ""
            if failure := experiment.log.failure:
                self.message = tr(
                    "The log lacks results, as it could not be written: {cause}.", cause=failure
                )
            elif experiment.fault_streak.lasts:
                self.message = tr(
                    "The same fault kept coming. {cause} Then r resumes.",
                    cause=experiment.fault_streak.cause,
                )
        progress = experiment.standing
        if down := sum(it.grade.outcome is Outcome.DOWN for it in experiment.results.values()):
            progress += " · " + tr("{count} down", count=tr_number(down))
        finished = tr("The experiment has finished: {progress}.", progress=progress)
        self._app.notify(self.message or finished)

    def _tell(self, message: str) -> None:
        self.message = message

    def _take(self, event: Event) -> None:
        if isinstance(event, Progress):
            self.waiting = event.update.reason if isinstance(event.update, Waiting) else ""
        for watch in self.watchers:
            watch(event)

    def stop(self) -> None:
        if self._worker and self.running:
            self._worker.cancel()
            self.message = ""
