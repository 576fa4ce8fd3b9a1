"""Scenes: setting the screen as a step asks, on the live model, on a recording, or on stand-ins."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec

from reflectlab.app.lessons.facts import result_facts
from reflectlab.app.lessons.places import BenchPlace, Place, PlaceHost, RunPlace
from reflectlab.core.conversation import Request
from reflectlab.core.errors import UserError
from reflectlab.core.events import Report
from reflectlab.core.explanations import explain
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import Arm, ArmLabel, Fault, Origin, Result, Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.lessons.facts import holds, suggestion
from reflectlab.lessons.lesson import Scene, in_language
from reflectlab.lessons.library import LessonFile, shipped_lessons_dir
from reflectlab.models.fixed import FixedReply
from reflectlab.patterns.arms.table import arm_kind, named_model
from reflectlab.runs.bench.state import Selection
from reflectlab.runs.log.history import Entry, read_run, recordings
from reflectlab.runs.log.lesson_runs import named_run
from reflectlab.runs.log.records import Plan
from reflectlab.runs.model_slots import make_judges
from reflectlab.tasks.prompts.rubrics import USUAL_RUBRICS, load_rubric
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.suites.shipped import SUITES, load_suite
from reflectlab.tasks.task import Task

_STAND_IN_TASK = "stand-in"
"""Under another id, no recording holds the task, so none can be taken for the stand-in."""


class Scripted:
    """A stand-in that gives each new request the lesson file's next reply, and repeats the last.

    Its origin keeps it out of every model's score.
    """

    origin = Origin.FIXED

    def __init__(self, replies: Sequence[str], fault: str | None = None) -> None:
        self._replies, self._fault = replies, fault
        self._turns: dict[Request, int] = {}

    async def __call__(self, request: Request, report: Report) -> Result:
        fault, self._fault = self._fault, None
        if fault == Outcome.DOWN:
            why = explain("lesson.outage", "No reply came: this stand-in is acting out an outage.")
            return Result(fault=Fault.because(Outcome.DOWN, why))
        turn = self._turns.setdefault(request, len(self._turns))
        reply = self._replies[min(turn, len(self._replies) - 1)]
        return await FixedReply(reply, "length" if fault else None)(request, report)


def _is_same(task: Task, wanted: Task | None) -> bool:
    """A handed-out task may have been given another id on this computer."""
    return wanted is not None and msgspec.structs.replace(task, id=wanted.id) == wanted


class SceneOpener:
    def __init__(self, host: PlaceHost, lesson_file: LessonFile, scene: Scene, lang: Lang) -> None:
        assert lesson_file.lesson
        self._vouched_for = lesson_file.path.parent == shipped_lessons_dir()
        """It calls its runs real, which it cannot know of one that was handed out."""
        self._host, self._bench_state = host, host.bench_state
        self._scene, self._lang, self._arm = scene, lang, scene.arm
        self._has_judges = arm_kind(scene.arm).has_judges
        self._limit = scene.max_tokens or lesson_file.lesson.max_tokens
        self._task_id = in_language(scene.task, lang)
        self._recording = in_language(scene.recording, lang)

    async def open(self, live: bool) -> Place:
        if self._scene.screen == "bench":
            self._set_bench(live and self._bench_state.live is not None)
            return BenchPlace.of(self._host)
        return await RunPlace.opened(self._host, self._named_recording())

    def _set_bench(self, live: bool) -> None:
        scene, bench_state = self._scene, self._bench_state
        task = self._task()
        goes_live = live and scene.source == "chosen" and task is not None
        recorded = None if goes_live or scene.source == "stand-in" else self._recorded(task)
        scripted = scene.source == "stand-in" or bool(scene.author)
        if not (recorded or (task and (goes_live or scripted))):
            raise self._nothing_holds(task)
        self._clear_settings()
        arm = self._arm
        if recorded:
            bench_state.open_past(recorded[0])
            bench_state.open_task(recorded[1])
            arm = self._label_in(recorded[0])
        elif task:
            tasks = [task if goes_live else self._stand_in(task)]
            bench_state.selection = replace(bench_state.selection, tasks=tasks, place=0)
        bench_state.selection = replace(bench_state.selection, arm=arm)
        self._host.bench.view.enlarge(None)
        self._host.bench.action_start_over()

    def _label_in(self, entry: Entry) -> ArmLabel:
        """A recording's `vote:5` is the scene's `vote`. An arm that names a model never is."""
        labels = (it for it in entry.header.plan.arms if it.partition(":")[0] == self._arm)
        return next((it for it in labels if not named_model(it)), self._arm)

    def _clear_settings(self) -> None:
        """The lesson's words assume the usual plan, whatever flags the app was started with."""
        bench_state, lang = self._bench_state, self._lang
        rubrics = [load_rubric(name, lang) for name in USUAL_RUBRICS]
        judges = make_judges(rubrics) if self._has_judges else ()
        plan = Plan(guard=self._scene.guard, judges=judges)
        bench_state.selection = Selection(
            plan, lang, [bench_state.task], reply_limit=self._limit, guided=True
        )
        self._host.bench.guesses.on = False

    def _stand_in(self, task: Task) -> Task:
        scene = self._scene
        scripts = {Role.AUTHOR: scene.author, Role.CRITIC: scene.critic, Role.JUDGE: scene.judge}
        for role, script in scripts.items():
            if replies := [in_language(reply, self._lang).strip() for reply in script]:
                fault = scene.fault if role is Role.AUTHOR else None
                self._bench_state.set_stand_in(role, Scripted(replies, fault))
        return msgspec.structs.replace(task, id=_STAND_IN_TASK) if self._task_id else task

    def _task(self) -> Task | None:
        """Only ever by its id: a lesson cannot have a file read and sent to a model."""
        if not self._task_id:
            return None if self._recording else self._bench_state.task
        return next((task for task in self._known_tasks() if task.id == self._task_id), None)

    def _known_tasks(self) -> Iterator[Task]:
        for suite in sorted(SUITES, key=lambda name: not self._task_id.startswith(name)):
            yield from load_suite(suite, self._lang)
        with suppress(UserError):
            yield from TaskStore().all()

    def _named_recording(self) -> Entry:
        if not (entry := named_run(self._recording)):
            name, known = one_line(self._recording, 60), (it.path.stem for it in recordings())
            remedy = suggestion(self._recording, known) or tr("Press h on the bench for the list.")
            raise UserError(
                tr("There is no recording “{name}”. {remedy}", name=name, remedy=remedy)
            )
        return entry

    def _recorded(self, wanted: Task | None) -> tuple[Entry, Task] | None:
        """The task named, or with `like` the one that is nearest to it and ended that way."""
        like, found = in_language(self._scene.like, self._lang), []
        for entry in [self._named_recording()] if self._recording else self._fitting_recordings():
            run = read_run(entry, steps=False)
            ids = [task.id for task in run.tasks]
            for task in run.tasks:
                named = task.id == self._task_id if self._recording else _is_same(task, wanted)
                arm = Arm.NONE if task.is_agent else self._label_in(entry)
                result = run.results.get((task.id, 0, arm))
                if like:
                    kin = named or not (task.is_agent or (wanted and wanted.is_agent))
                    fits = kin and result is not None and holds(like, result_facts(result))
                else:
                    fits = named or (bool(self._recording) and not self._task_id)
                if fits:
                    found.append(((not named, self._task_id not in ids), entry, task))
        return min(found, key=lambda it: it[0])[1:] if found else None

    def _fitting_recordings(self) -> Iterator[Entry]:
        for entry in recordings():
            header, scene = entry.header, self._scene
            alike = (header.plan.guard, header.is_judged) == (scene.guard, self._has_judges)
            if alike and self._lang in header.prompts and (entry.shipped or not self._vouched_for):
                yield entry

    def _nothing_holds(self, task: Task | None) -> UserError:
        name = one_line(self._task_id, 60)
        if task is None and self._task_id:
            return UserError(
                tr("There is no task “{name}”. Mend open.task in the lesson's file.", name=name)
            )
        return UserError(
            tr(
                "No recording shows this. Run the lesson live, or give the step a stand-in's reply "
                'in its file, as open.author = ["…"].'
            )
        )
