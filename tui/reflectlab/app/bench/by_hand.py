"""By hand: the short dialogues that inspect, edit, fork and swap, and end on the bench."""

import asyncio
from dataclasses import replace
from typing import TypeVar

import msgspec
from textual.screen import Screen

from reflectlab.app.bench.arm_picker import ArmPicker
from reflectlab.app.bench.branches import BranchesScreen
from reflectlab.app.bench.fork_screen import ForkScreen
from reflectlab.app.bench.inspector import InspectorScreen
from reflectlab.app.bench.run_state import evaluates, step_name
from reflectlab.app.bench.session_screen import SessionScreen
from reflectlab.app.bench.side_by_side import BothArmsScreen
from reflectlab.app.messages import ServerHeard
from reflectlab.app.widgets.choosers import ListChooser
from reflectlab.app.widgets.writing import WritingScreen
from reflectlab.checks.spec import NO_KEY
from reflectlab.core.conversation import Request
from reflectlab.core.errors import UserError
from reflectlab.core.settings import MODEL_ROLES
from reflectlab.core.steps import Arm, CallStep, Origin, Role
from reflectlab.core.translation import tr, tr_later
from reflectlab.models.fixed import FixedReply
from reflectlab.models.person import Person, Withdrawn
from reflectlab.models.written_calls import as_text, in_writing
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.runs.bench.exchange import Exchange
from reflectlab.runs.bench.role_models import slot_of
from reflectlab.runs.log.records import ForkChanges
from reflectlab.tasks.task import Task

Answer = TypeVar("Answer")
_GLANCE_SECONDS = 0.02
_SWAPS = {
    (Role.AUTHOR, Origin.MODEL): tr_later("author is the model"),
    (Role.AUTHOR, Origin.PERSON): tr_later("author is you"),
    (Role.AUTHOR, Origin.FIXED): tr_later("author is a fixed reply"),
    (Role.CRITIC, Origin.MODEL): tr_later("critic is the model"),
    (Role.CRITIC, Origin.PERSON): tr_later("critic is you"),
    (Role.CRITIC, Origin.FIXED): tr_later("critic is a fixed reply"),
    (Role.JUDGE, Origin.MODEL): tr_later("judge is the model"),
    (Role.JUDGE, Origin.PERSON): tr_later("judge is you"),
    (Role.JUDGE, Origin.FIXED): tr_later("judge is a fixed reply"),
}
_FIXED_HEADINGS = {
    Role.AUTHOR: tr_later("The fixed reply that the author will give to anything"),
    Role.CRITIC: tr_later("The fixed reply that the critic will give to anything"),
    Role.JUDGE: tr_later("The fixed reply that the judge will give to anything"),
}
_TURN_HEADINGS = {
    Role.AUTHOR: tr_later("You are the author"),
    Role.CRITIC: tr_later("You are the critic"),
    Role.JUDGE: tr_later("You are the judge"),
}


class ByHand:
    def __init__(self, bench: SessionScreen) -> None:
        self._bench = bench
        self._session = bench.session
        self._bench_state = bench.bench_state

    async def _ask(self, screen: Screen[Answer]) -> Answer:
        return await self._bench.app.push_screen_wait(screen)

    def _exchange(self, step: CallStep) -> Exchange:
        actor = self._session.setup.actors.get(slot_of(step.address))
        return Exchange.of_step(step, actor.settings.base_url if actor else None)

    async def _steps(self) -> tuple[list[Exchange], Exchange | None]:
        """Those that have been seen, and the next one."""
        seen = [self._exchange(step) for step in self._session.shown_calls()]
        call = await self._session.next_call()
        if call and call.logged:
            return seen, replace(self._exchange(call.logged), result=None)
        return seen, Exchange.of_call(call) if call else None

    async def inspect(self) -> None:
        seen, following = await self._steps()
        steps = [*seen, *([following] if following else [])]
        keyed = self._bench_state.settings.keys
        if wish := await self._ask(InspectorScreen(steps, max(len(seen) - 1, 0), keyed)):
            change = {"reply": self.edit_reply, "prompt": self.edit_prompt, "fork": self.fork}
            await change[wish[0]](wish[1])

    async def _latest(self, or_tool: bool = False) -> Exchange:
        seen, following = await self._steps()
        seen = [step for step in seen if or_tool or step.address.role is not Role.TOOL]
        return seen[-1] if seen or not following else following

    async def _to_edit(self) -> Exchange | None:
        """One key press brings a test and its output, so either may be meant."""
        latest = await self._latest(or_tool=True)
        if not (latest.address.role is Role.TOOL and evaluates(latest.address)):
            return latest
        is_test = await self._ask(
            ListChooser(
                tr("Edit"), {True: tr("the test, to run it again"), False: tr("its output")}
            )
        )
        return None if is_test is None else await self._latest() if is_test else latest

    async def edit_reply(self, step: Exchange | None = None) -> None:
        if not (step := step or await self._to_edit()):
            return
        if self._session.setup.plan.agent:
            raise UserError(
                tr("Your agent's work is one step. Change its code or its prompt, and fork.")
            )
        before = as_text(step.result) if step.result else ""
        heading = (
            tr(
                "Edit this step ({step}). The original stays, and yours starts a branch.",
                step=_name(step),
            )
            if step.result
            else tr("Write this step ({step}) yourself, on a new branch.", step=_name(step))
        )
        text = await self._ask(self._writing(heading, before, step.address.role))
        if text is not None and text != before:
            self._branch(step, ForkChanges(text=text), steps=0)

    async def edit_prompt(self, step: Exchange | None = None) -> None:
        step = step or (await self._steps())[1] or await self._latest()
        _refuse_tool(step)
        messages = list(step.request.messages)
        is_agent = self._bench.view.state.is_agent
        system = tr("the agent's instructions") if is_agent else tr("the system prompt")
        parts = {0: system, -1: tr("the last message")}
        place = (
            await self._ask(ListChooser(tr("Edit"), parts)) if messages[0].role == "system" else -1
        )
        if place is None:
            return
        heading = tr(
            "Edit what is sent for this step ({step}). It goes on a new branch.", step=_name(step)
        )
        text = await self._ask(WritingScreen(heading, messages[place].content))
        if text is not None and text != messages[place].content:
            messages[place] = msgspec.structs.replace(messages[place], content=text)
            self._branch(step, ForkChanges(messages=tuple(messages)), steps=1)

    async def fork(self, step: Exchange | None = None) -> None:
        step = step or await self._latest()
        _refuse_tool(step)
        models = self._bench_state.role_models.offered()
        if self._session.setup.plan.agent:
            # It chooses its own model, so all that a fork can do is run it again.
            self._branch(step, ForkChanges(), steps=1)
        elif changes := await self._ask(ForkScreen(_name(step), step.request, models)):
            self._branch(step, changes, steps=1)

    def _branch(self, step: Exchange, changes: ForkChanges, steps: int) -> None:
        if step.prompt_edited and not changes.messages:
            changes = msgspec.structs.replace(changes, messages=step.request.messages)
        self._session.fork(step.address, step.parent, changes)
        self._bench.launch(steps)

    def _writing(self, heading: str, text: str, role: Role, asked: str = "") -> WritingScreen:
        lang = self._bench_state.task.lang if role is Role.CRITIC else None
        return WritingScreen(heading, text, asked=asked, review_in=lang)

    async def swap(self) -> None:
        stand_ins = self._bench_state.selection.stand_ins
        now = {it: stand_ins[it].origin if it in stand_ins else Origin.MODEL for it in MODEL_ROLES}
        labels = {
            (role, origin): f"{'●' if now[role] is origin else '○'} {tr(label)}"
            for (role, origin), label in _SWAPS.items()
            if role is Role.AUTHOR or not self._bench.view.state.is_agent
        }
        if not (choice := await self._ask(ListChooser(tr("Swap a role"), labels))):
            return
        role, origin = choice
        if origin is Origin.MODEL:
            self._bench_state.set_stand_in(role, None)
        elif origin is Origin.PERSON:
            self._bench_state.set_stand_in(role, Person(lambda asked: self._write_as(role, asked)))
        else:
            before = fixed.reply if isinstance(fixed := stand_ins.get(role), FixedReply) else ""
            heading = tr(_FIXED_HEADINGS[role])
            if (text := await self._ask(self._writing(heading, before, role))) is not None:
                self._bench_state.set_stand_in(role, FixedReply(text))
        self._bench.post_message(ServerHeard())

    async def _write_as(self, role: Role, request: Request) -> str:
        shown = in_writing(request).messages if request.tools else request.messages[-1:]
        app, asked = self._bench.app, "\n\n".join(message.content for message in shown)
        async with self._bench.persons_turn:
            # One turn at a time, and never on top of other typing.
            await asyncio.sleep(_GLANCE_SECONDS)
            while app.screen is not self._bench and not isinstance(app.screen, BothArmsScreen):
                await asyncio.sleep(_GLANCE_SECONDS)
            text = await self._ask(self._writing(tr(_TURN_HEADINGS[role]), "", role, asked))
        if text is None:
            raise Withdrawn
        return text

    def _give_outcomes_away(self) -> None:
        if self._bench.guesses.on:
            self._bench.guesses.give_away(self._session.tree.steps)
            self._session.pacer.wake()

    async def branches(self) -> None:
        self._give_outcomes_away()
        if track := await self._ask(BranchesScreen(self._session.tree, self._session.track)):
            self._session.open_track(track)
            self._bench.launch(0)

    async def both_arms(self) -> None:
        bench, session = self._bench, self._session
        if bench.view.state.is_agent:
            raise UserError(
                tr("An agent has no second try to compare. Press f to fork it, and v to compare.")
            )
        kind, arms = arm_kind(arm := session.track.arm), [Arm.CRITIC, Arm.TEST]
        if kind.answers_again and not kind.uses_key and arm != Arm.CRITIC:
            arms = [Arm.CRITIC, arm]
        elif Arm.TEST not in self._bench_state.arms:
            raise UserError(
                tr("This comparison needs an expected answer. Press d to give the question one.")
            )
        bench.session_worker.cancel()
        if arm not in arms:
            session.track = session.tree.with_arm(session.track, Arm.CRITIC)
        session.fork_for_stand_ins()
        session.retry_faults(*arms)
        refusal = await self._ask(BothArmsScreen(session, arms))
        self._give_outcomes_away()
        bench.launch(0)
        if refusal:
            bench.refused(refusal)

    async def pick_arm(self) -> None:
        bench, state = self._bench, self._bench_state
        current, models = self._session.track.arm, state.role_models.offered()
        arms = list(dict.fromkeys([*bench.arms, current]))
        if arm := await self._ask(ArmPicker(arms, current, models, state.role_models.vet)):
            state.add_arm(arm)
            bench.turn_to(arm)

    async def just_ask(self) -> None:
        text = await self._ask(
            WritingScreen(tr("Ask anything. With no expected answer, nothing is scored."))
        )
        if text and text.strip():
            lang = self._bench_state.lang
            self._bench.open_task(Task(id="question", prompt=text.strip(), lang=lang, check=NO_KEY))
            self._bench.action_run()


def _refuse_tool(step: Exchange) -> None:
    if step.address.role is Role.TOOL:
        raise UserError(tr("A tool has no prompt and no model. Press e to change its result."))


def _name(step: Exchange) -> str:
    return step_name(step.address)
