"""A learner's work on the projector. Their files are only read, and no model is called."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from reflectlab.app.bench.branch_labels import track_name
from reflectlab.app.bench.four_panes import FourPanes
from reflectlab.app.bench.keys import PANE_KEYS
from reflectlab.app.bench.pickers import Picker, matching
from reflectlab.app.bench.run_state import RunState
from reflectlab.app.bench.session_worker import SessionWorker
from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.classroom.progress.row import Row
from reflectlab.core.errors import UserError
from reflectlab.core.events import Event, Progress
from reflectlab.core.steps import MAIN_BRANCH, Arm, Origin
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_later, tr_plural
from reflectlab.runs.authorship import authors
from reflectlab.runs.bench.role_models import RoleModels
from reflectlab.runs.bench.session import BenchSession
from reflectlab.runs.log.history import Entry, PastRun, read_entry
from reflectlab.runs.log.records import Record
from reflectlab.runs.log.tree import RunTree, Track
from reflectlab.runs.log.writer import RunLog
from reflectlab.runs.setup import Setup
from reflectlab.tasks.task import Task

_Work = Task | Entry


def runs_of(row: Row) -> list[Entry]:
    """The newest first, and without any that cannot be read."""
    entries = []
    for path in row.logs:
        with suppress(UserError):
            entries.append(read_entry(path))
    return sorted(entries, key=lambda it: it.header.started.timestamp(), reverse=True)


class WorkPicker(Picker[_Work, _Work]):
    CSS_PATH = "../bench/pickers.tcss"

    def __init__(self, row: Row, runs: Sequence[Entry]) -> None:
        super().__init__(tr("Their work"))
        self._learner, self._work = row.name, list[_Work]((*reversed(row.tasks), *runs))

    def on_mount(self) -> None:
        heading = tr("The work of {name}", name=one_line(self._learner))
        self.query_one(".picker").border_title = Content(heading)
        self.rows.show(self._work)

    def search(self, query: str) -> Sequence[_Work]:
        return matching(query, self._work, lambda it: self.describe(it).plain)

    def describe(self, item: _Work) -> Content:
        if isinstance(item, Task):
            kind, name, words = tr("task"), item.id, item.bare_prompt
        else:
            header = item.header
            kind, name = tr_in("noun", "run"), f"{header.started.astimezone():%H:%M}"
            words = header.label
        label = (f"{kind:<9}", MUTED), (f"{one_line(name, 10):<11}", "$text-primary")
        return Content.assemble(*label, one_line(words))

    def preview(self, item: _Work) -> str:
        if isinstance(item, Task):
            return item.prompt
        id, tasks = item.header.id, item.header.task_count
        return tr_plural("Run {id}, of {n:,} task.", "Run {id}, of {n:,} tasks.", tasks, id=id)

    def choice(self, item: _Work) -> _Work:
        return item


class _Unwritten(RunLog):
    """A replay may go a check further than its log. That is kept nowhere."""

    has_other_writer = False

    def append(self, *records: Record) -> None:
        pass


class LearnerRunScreen(FourPanes):
    DEFAULT_CSS = """
    LearnerRunScreen {
        #question { height: auto; max-height: 3; padding: 0 1; }
        StepStrip { height: 1; padding: 0 1; }
    }
    """
    BINDINGS = [
        Binding(
            "a",
            "next_track",
            tr_later("Branch"),
            tooltip=tr_later("Show the next approach or branch that they tried"),
        ),
        Binding(
            "right",
            "move(1)",
            tr_later("Next task"),
            priority=True,
            tooltip=tr_later("Show the run's next task"),
        ),
        Binding(
            "left",
            "move(-1)",
            tr_later("Previous task"),
            False,
            priority=True,
            tooltip=tr_later("Open the task before"),
        ),
        *PANE_KEYS,
        Binding("escape", "dismiss", tr_later("Back"), tooltip=tr_later("Go to the class")),
    ]

    def __init__(self, learner: str, run: PastRun) -> None:
        self._learner, self._past, self._place = learner, run, 0
        self.session = self._open(run.tasks[0])
        super().__init__(RunState.of(self.session))
        self.session_worker = SessionWorker(self, self)
        self.bar, self._question = Static(classes="bar"), Static(id="question")

    def _open(self, task: Task) -> BenchSession:
        """On the branch where the learner last was."""
        run = self._past
        sample = min((it.address.sample for it in run.steps), default=0)
        tree, log = RunTree(run.records_of(task.id, sample)), _Unwritten(Path(), lambda _: None)
        no_models = RoleModels(None)
        session = BenchSession(task, Setup.replay(run.header), no_models, tree, log, sample)
        last = next(reversed(tree.steps.values()), None)
        session.is_replay, session.track = True, Track(MAIN_BRANCH, Arm.NONE)
        if last and (fork := tree.forks.get(last.branch)) and last.address.arm == Arm.NONE:
            session.open_track(Track(fork.id, fork.arm))
        elif last and last.branch in (MAIN_BRANCH, *tree.forks):
            session.open_track(Track(last.branch, last.address.arm))
        return session

    def compose(self) -> ComposeResult:
        yield from (self.bar, self._question, self.strip, self.view, KeyBar())

    def on_mount(self) -> None:
        self.session_worker.launch(self.session, 0)

    def _tracks(self) -> list[Track]:
        return [track for _, track in self.session.tree.tracks(self.session.track)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        choices = {"move": len(self._past.tasks), "next_track": len(self._tracks())}
        return choices.get(action) != 1

    def action_next_track(self) -> None:
        tracks = self._tracks()
        self.session.open_track(tracks[(tracks.index(self.session.track) + 1) % len(tracks)])
        self.session_worker.launch(self.session, 0)

    def action_move(self, by: int) -> None:
        self._place = (self._place + by) % len(self._past.tasks)
        self.session = self._open(self._past.tasks[self._place])
        self.session_worker.launch(self.session, 0)

    def clear(self) -> None:
        session, tasks = self.session, self._past.tasks
        whose = tr("▶ REPLAY of a run by {name}", name=one_line(self._learner))
        # A branch may hold the learner's own words, which no model's name may stand over.
        is_own = all(it.origin is Origin.MODEL for it in session.tree.turns(session.track))
        details = [
            f"{self._place + 1}/{len(tasks)}" if tasks[1:] else "",
            authors(self._past.header, [session.task]) if is_own else "",
            track_name(session.tree, session.track),
        ]
        said = one_line("".join(f" · {it}" for it in details if it))
        self.bar.update(Content.assemble((whose, "bold $text-accent"), " ", said))
        self._question.update(Content.styled(one_line(session.task.question, 600), "bold"))
        self.view.reset(RunState.of(session), tr("They have not run this task."))
        self.strip.draw(self.view.state, None)
        self.refresh_bindings()

    def take(self, event: Event) -> None:
        self.view.take(event)
        if not isinstance(event, Progress):
            self.strip.draw(self.view.state, None)

    def held(self) -> None:
        self.view.draw_soon()

    def refused(self, error: UserError) -> None:
        self.notify(str(error), severity="warning", timeout=10)
