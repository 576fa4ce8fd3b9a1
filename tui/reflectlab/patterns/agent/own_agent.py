"""Own agent: a learner's module, agente.py, with the course's interface, and its version."""

import ast
import asyncio
import hashlib
import shutil
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from reflectlab.checks.kinds.effects import Trace
from reflectlab.checks.spec import NO_KEY
from reflectlab.core.conversation import Request, ToolCall
from reflectlab.core.errors import UserError
from reflectlab.core.events import EffectsSeen, Report, ToolUsed
from reflectlab.core.explanations import explain
from reflectlab.core.limits import OWN_AGENT_SECONDS
from reflectlab.core.outcomes import Outcome
from reflectlab.core.paths import is_file, is_folder, with_home
from reflectlab.core.permissions import Power, permissions
from reflectlab.core.steps import Fault, Origin, Result, Role, ServerInfo, Timings
from reflectlab.core.text import duration, one_line
from reflectlab.core.thinking import split_thinking
from reflectlab.core.translation import in_english, tr, tr_later
from reflectlab.models.fixed import FixedReply, report_whole
from reflectlab.patterns.agent.built_in import Work
from reflectlab.patterns.agent.own_agent_process import Account, run_child
from reflectlab.patterns.agent.task_folder import TaskFolder, fresh_folder
from reflectlab.patterns.chain import Chain
from reflectlab.patterns.roles import Actor
from reflectlab.patterns.script import Script
from reflectlab.tasks.task import Task

NO_GUARD_OF_OURS = tr_later(
    "Your agent's guard is in its own code, so take it out there and measure again."
)
_INSTRUCTIONS = "instrucoes.md"

Versions = tuple[str | None, str | None]
"""Digests of an agent's code and of its instructions."""


class OwnAgent:
    """Only a flag or the person at the keyboard can name one, and never a task or a log."""

    def __init__(self, path: str, python: str | None = None, seconds: float | None = None) -> None:
        permissions().require(Power.PROGRAMS)
        self.path = _module(path)
        self.python = _interpreter(python) if python else sys.executable
        self.seconds = seconds or OWN_AGENT_SECONDS
        self.info: ServerInfo | None = None
        self.kept_to: str | None = None
        """The model that it named earlier in the run."""
        self._imports_at_home = False
        self._connecting = asyncio.Lock()

    @property
    def name(self) -> str:
        return one_line(self.path.name)

    @property
    def versions(self) -> Versions:
        return digest(sources(self.path)), digest([self.path.with_name(_INSTRUCTIONS)])

    async def connect(self, report: Report | None = None) -> ServerInfo:
        """A module that cannot even be imported is a mistake in the set-up, and not a score."""
        async with self._connecting:
            if not self.info:
                with fresh_folder(Task(id="", prompt="", lang="pt", check=NO_KEY)) as folder:
                    account = await self._import(folder)
                self.info = self._same_as_before(self._described(account))
            return self.info

    def _same_as_before(self, info: ServerInfo) -> ServerInfo:
        then, now = self.kept_to, info.model
        if then and now != then and "?" not in (then, now):
            raise UserError(
                tr(
                    "{agent} used {then}, and now uses {now}. Start a new run.",
                    agent=self.name,
                    then=then,
                    now=now,
                )
            )
        return info

    def _described(self, account: Account) -> ServerInfo:
        return ServerInfo(self.name, "", one_line(account.model or "") or "?")

    async def _import(self, folder: TaskFolder) -> Account:
        for self._imports_at_home in (False, True):
            account = await self._run(folder, {}, lambda shown: None)
            # It may read other files from the folder that it is started in, as medir.py allows.
            if account.raised != "FileNotFoundError":
                break
        self._refuse_if_not_imported(account)
        return account

    def _refuse_if_not_imported(self, account: Account) -> None:
        if account.timed_out:
            cause = tr("It had not finished after {limit}.", limit=duration(self.seconds))
        elif account.problem and (not account.down or account.about_a_file):
            cause = str(account.cause)
        else:
            return
        failure = tr("Cannot import {agent}.", agent=self.name)
        raise UserError(f"{failure} {cause} {_remedy(account)}")

    async def _run(self, folder: TaskFolder, job: dict[str, str], report: Report) -> Account:
        if (instructions := self.path.with_name(_INSTRUCTIONS)).is_file():
            shutil.copyfile(instructions, folder.root / _INSTRUCTIONS)
        job = job | {"module": str(self.path), "root": str(folder.root), "work": str(folder.work)}
        start = self.path.parent if self._imports_at_home else folder.root
        account = await run_child(
            self.python, job, start, self.seconds, lambda it: report(ToolUsed(it))
        )
        if account.opened_own_memory:
            raise UserError(
                tr(
                    "{agent} opens the memoria.json beside it, so the tasks would share your real "
                    'memory, and change it. Open "memoria.json" in the current folder, each time.',
                    agent=self.name,
                )
            )
        return account

    async def answer(self, request: str, task: Task, folder: TaskFolder, report: Report) -> Result:
        await self.connect()
        job = {"request": request} | (
            {"needs_memory": "yes"} if task.check.kind == "memory" else {}
        )
        began = time.monotonic()
        account = await self._run(folder, job, report)
        if account.model is None:
            # The learner may have broken it since the last task.
            self._refuse_if_not_imported(account)
        elif account.model:
            self.info = self._described(account)
        if account.memories is not None:
            folder.memories = account.memories
        text, thinking = split_thinking(account.reply)
        result = Result(
            text,
            thinking,
            fault=self._fault(account),
            timings=Timings(None, round(time.monotonic() - began, 4)),
            tool_calls=tuple(ToolCall("", "", "", shown) for shown in account.shown),
            model=account.model or None,
            rounds=account.rounds,
            effects=folder.effects(),
        )
        return report_whole(result, report)

    def _fault(self, account: Account) -> Fault | None:
        if account.timed_out:
            with in_english():
                limit = duration(self.seconds)
            why = explain(
                "agent.timed_out",
                "{agent} was stopped at its limit of {limit}. Raise --timeout if it is that slow.",
                agent=self.name,
                limit=limit,
            )
            return Fault.because(Outcome.CUT_OFF, why)
        if not account.problem:
            return None
        if account.about_a_file:
            why = explain("agent.file_error", "{agent} could not use a file.", agent=self.name)
        elif account.down:
            why = explain("agent.model_down", "{agent} could not reach its model.", agent=self.name)
        else:
            why = explain("agent.failed", "{agent} failed.", agent=self.name)
        return Fault.because(Outcome.DOWN if account.down else Outcome.WRONG, why + account.cause)


@dataclass(frozen=True)
class _AtWork:
    """The whole agent in a model's slot, since its rounds and tools are its own affair."""

    agent: OwnAgent | None
    versions: Versions
    task: Task
    folder: TaskFolder
    origin: Origin = Origin.MODEL

    async def __call__(self, request: Request, report: Report) -> Result:
        if self.agent is None:
            raise UserError(
                tr("A learner's agent made this run. Start with --agent FILE to go on.")
            )
        self._refuse_if_edited(self.agent)
        asked = request.messages[-1].content
        result = await self.agent.answer(asked, self.task, self.folder, report)
        # It reads its modules and instructions as it goes, so an edit may have reached this task.
        self._refuse_if_edited(self.agent)
        return result

    def _refuse_if_edited(self, agent: OwnAgent) -> None:
        if agent.versions != self.versions:
            raise UserError(
                tr(
                    "{agent} or its instructions have changed since this run began, and one score "
                    "cannot cover both versions. Start a new run, or undo the edit to go on.",
                    agent=agent.name,
                )
            )


@dataclass(frozen=True)
class OwnWorker:
    agent: OwnAgent | None
    """None in a replay, which runs nobody's code."""
    script: Script
    versions: Versions
    """Those that the run's log names."""

    async def work(self, chain: Chain, folder: TaskFolder) -> Work:
        task, chain.round = chain.task, 1
        given = None if task.reply is None else FixedReply(task.reply, task.finish_reason)
        author = Actor(given or _AtWork(self.agent, self.versions, task, folder))
        reply = await chain.ask(Role.AUTHOR, author, [self.script.question()], bound=True)
        result = reply.result
        effects = result.effects or folder.effects()
        chain.driver.emit(EffectsSeen(reply.address, effects))
        shown = [call.result or "" for call in result.tool_calls]
        rounds = (0 if result.fault else 1) if result.rounds is None else result.rounds
        return Work(
            reply, Trace(result.text, effects, rounds, [result.thinking], shown), result.failure
        )


def _module(typed: str) -> Path:
    path = Path(with_home(typed))
    if is_folder(path):
        path /= "agente.py"
    if not is_file(path):
        raise UserError(
            tr(
                "There is no file {path}. Give the path of your agente.py.",
                path=one_line(str(path)),
            )
        )
    return path.absolute()


def _interpreter(typed: str) -> str:
    if not (found := shutil.which(with_home(typed))):
        raise UserError(
            tr("There is no program {name}. Give the path of a Python.", name=one_line(typed))
        )
    # Following a link would lead out of a virtual environment.
    return str(Path(found).absolute())


def _remedy(account: Account) -> str:
    if account.timed_out or account.raised in ("EOFError", "SystemExit"):
        return tr('Put its chat loop under: if __name__ == "__main__":')
    if account.raised == "ModuleNotFoundError":
        return tr("Add --python with the interpreter that you run it with.")
    if account.problem == "ended":
        return tr("Check that --python names Python 3.8 or newer, and that it can run the file.")
    return tr("Mend that, and run again.")


def digest(paths: Iterable[Path]) -> str | None:
    try:
        return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()[:8]
    except OSError:
        return None


def sources(module: Path) -> list[Path]:
    """The module, and those beside it that it imports. Editing medir.py changes no agent."""
    found, home = [module], module.parent
    for source in found:
        for name in _imported(source):
            near = (home / f"{name}.py", *sorted((home / name).rglob("*.py")))
            found += [path for path in near if path not in found and path.is_file()]
    return found


def _imported(source: Path) -> Iterator[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (it.name.partition(".")[0] for it in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]
