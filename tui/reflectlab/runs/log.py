"""Writing a run's log as it goes."""

import secrets
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from reflectlab import __version__
from reflectlab.core.events import Event, StepEnded
from reflectlab.core.paths import data_dir
from reflectlab.core.steps import ArmResult
from reflectlab.runs.records import FORMAT, Header, Record, TaskCopy
from reflectlab.runs.setup import Setup
from reflectlab.tasks.task import Task

_encode_lines = msgspec.json.Encoder().encode_lines


def runs_dir() -> Path:
    return data_dir() / "runs"


class RunLog:
    """Takes events. The file appears with the first record, and only ever grows by whole lines."""

    def __init__(
        self, title: str, tasks: Sequence[Task], setup: Setup, warn: Callable[[str], None]
    ) -> None:
        self._started = datetime.now(UTC).replace(microsecond=0)
        self.id = f"{self._started.astimezone():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        self.path = runs_dir() / f"{self.id}.jsonl"
        self._title = title
        self._tasks = tasks
        self._setup = setup
        self._warn = warn
        self._begun = False
        self._failing = False
        self._unwritten = bytearray()

    def __call__(self, event: Event) -> None:
        if isinstance(event, StepEnded) and not event.reused:
            self.append(event.step)
        elif isinstance(event, ArmResult):
            self.append(event)

    def append(self, *records: Record) -> None:
        if not self._begun:
            self._begun = True
            records = (self._header(), *map(TaskCopy, self._tasks), *records)
        self._unwritten += _encode_lines(records)
        try:
            self._flush()
            self._failing = False
        except OSError as error:
            if not self._failing:
                self._warn(
                    f"Cannot write the log {self.path}: {error.strerror}. The run goes on, and "
                    "the log catches up if there is room. REFLECTLAB_HOME moves it elsewhere."
                )
            self._failing = True

    def _flush(self) -> None:
        """What a full disk did not take stays queued, so a torn line is finished later."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab", buffering=0) as file:
            while self._unwritten:
                del self._unwritten[: file.write(self._unwritten)]

    def _header(self) -> Header:
        setup = self._setup
        return Header(
            format=FORMAT,
            id=self.id,
            started=self._started,
            version=__version__,
            title=self._title,
            task_count=len(self._tasks),
            plan=setup.plan,
            roles={role: actor.settings for role, actor in setup.actors.items()},
            servers=setup.servers(),
            prompts={lang: prompts.templates for lang, prompts in setup.prompts.items()},
        )
