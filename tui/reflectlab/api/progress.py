"""Progress of a run without the app, as lines of text."""

from reflectlab.core.events import Emit, Event, Progress, Waiting
from reflectlab.core.steps import ArmResult
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.reports.figures import arms_legend
from reflectlab.reports.render.page import part_names
from reflectlab.runs.authorship import arm_label, is_given
from reflectlab.runs.experiment.experiment import Experiment
from reflectlab.tasks.lookup import Tell


class Messages:
    """Each is said once, however many calls wait for the same reason."""

    def __init__(self, say: Tell) -> None:
        self._say = say
        self._said: set[str] = set()

    def __call__(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._say(message)


def result_lines(experiment: Experiment, tell: Messages, say: Tell | None) -> Emit:
    """Tells why calls are waiting, and says a line for each result if there is a `say`."""
    id_width = min(32, max(len(task.id) for task in experiment.tasks))
    tally = experiment.tally
    given = {task.id for task in experiment.tasks if is_given(task)}
    arm_width = max(6, *(len(arm_label(it, bool(given))) for it in experiment.header.plan.arms))

    legend, outcomes = arms_legend(experiment.header.plan.arms), part_names()
    outcome_width = max(map(len, outcomes.values()))

    def watch(event: Event) -> None:
        if isinstance(event, Progress):
            if isinstance(event.update, Waiting):
                tell(event.update.reason)
        elif isinstance(event, ArmResult) and say and event.arm != tally.uncounted:
            grade, total = event.grade, str(tally.total)
            found = str(grade.why) if grade.answer is None else grade.answer
            outcome = "" if grade.keyless else outcomes[grade.outcome]
            if event.judgements or grade.keyless:
                found = ", ".join(f"{it.judge} {it.shown}" for it in event.judgements)
            if not (given or experiment.header.is_judged):
                tell(legend)
            arm = arm_label(event.arm, event.task in given)
            say(
                f"{tally.done:>{len(total)}}/{total}  {one_line(event.task, 32):<{id_width}}  "
                f"{arm:<{arm_width}}  {outcome:<{outcome_width}}  {one_line(found, 400)}".rstrip()
            )

    return watch


def not_logged(experiment: Experiment) -> str:
    return tr(
        "The log {path} lacks results, as it could not be written: {cause}. "
        "Keep the report above. For the next run, make room or set REFLECTLAB_HOME.",
        path=experiment.log.path,
        cause=experiment.log.failure,
    )
