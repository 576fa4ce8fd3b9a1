"""Connection: finding or choosing a live model for the bench, and saying how it is doing."""

import os
from collections.abc import Callable
from dataclasses import replace

from textual.content import Content

from reflectlab.app.bench.screen import BenchScreen
from reflectlab.app.experiment_runner import ExperimentRunner
from reflectlab.app.status import describe_model, describe_source
from reflectlab.core.config import load_config, save_config
from reflectlab.core.errors import UserError
from reflectlab.core.settings import BUILT_IN, Layer, Settings, is_built_in, resolve
from reflectlab.core.steps import CallStep
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.models.builtin.catalogue import is_ready
from reflectlab.models.faults import ServerFault


class Connection:
    def __init__(
        self,
        bench: BenchScreen,
        runner: ExperimentRunner,
        show_status: Callable[[Content, Content], None],
    ) -> None:
        """`show_status` is given what answers on the bench, and the state of the live model."""
        self._bench, self._bench_state = bench, bench.bench_state
        self._runner, self._show_status = runner, show_status
        self._down = False

    def heard(self, step: CallStep | None = None) -> None:
        if step and step.result.timings:
            self._down = step.result.is_down
        self._show_status(
            describe_source(self._bench_state, self._down, self._bench.session.went_live),
            describe_model(self._bench_state, self._down),
        )

    async def start(self) -> None:
        if not self._bench_state.live:
            await self._find()
        elif await self._fetch_missing():
            await self.greet()

    async def _find(self) -> None:
        from reflectlab.models.server.discovery import discover, first_usable

        bench_state = self._bench_state
        settings = bench_state.settings
        try:
            found = first_usable(await discover(), settings.roles[settings.unfilled[0]].model)
        except UserError as error:
            self._bench.warn(str(error))
            return
        if bench_state.live or not found:
            return
        # Whoever is already watching a replay is not pulled out of it.
        stays = bool(self._bench.view.state.calls) or bool(
            bench_state.selection.past and bench_state.selection.chose_past
        )
        if stays:
            self._bench.app.notify(
                tr("Found {server}. Press h to go live.", server=one_line(found.summary))
            )
        await self._use(settings.with_found(found.url), go_live=not stays)

    async def _fetch_missing(self) -> bool:
        for own in self._bench_state.settings.roles.values():
            name = (own.model or "").removeprefix(BUILT_IN)
            if is_built_in(own.model) and not is_ready(name):
                chosen = await self._pick_built_in(name)
                if chosen != name:
                    await self._use_built_in(chosen)
                    return False
        return True

    async def greet(self) -> None:
        live = self._bench_state.live
        try:
            for model in live.models.values() if live else ():
                await model.connect()
        except ServerFault as fault:
            if live is self._bench_state.live:
                self._down = True
                self._bench.warn(str(fault))
        self.heard()
        self._bench.show_room()

    async def offer(self) -> None:
        from reflectlab.app.widgets.confirm import ConfirmScreen

        question = tr(
            "No replay has this step, so it needs a live model. Connect one?\n\n"
            "Without one, h lists the replays that you can watch, and 5 has the lessons."
        )
        title = tr("This needs a model")
        ask = ConfirmScreen(title, question, yes=tr("Connect"), no=tr("Not now"))
        if await self._bench.app.push_screen_wait(ask) and await self.choose(carry_on=True):
            self._bench.launch(1)

    async def choose(self, carry_on: bool = False) -> bool:
        from reflectlab.app.connect.screen import ConnectionScreen

        self._bench.app.clear_notifications()
        if choices := await self._bench.app.push_screen_wait(
            ConnectionScreen(self._bench_state.settings)
        ):
            self._save(lambda before: choices)
            await self._apply(choices, carry_on)
        return choices is not None

    async def use_saved(self) -> None:
        """Change to what the next start would use."""
        saved = resolve(Layer(), os.environ, load_config().choices)
        await self._use(replace(saved, checker=self._bench_state.settings.checker), go_live=True)

    async def choose_built_in(self) -> None:
        await self._use_built_in(await self._pick_built_in(None))

    async def _pick_built_in(self, name: str | None) -> str | None:
        from reflectlab.app.connect.builtin import BuiltInScreen

        return await self._bench.app.push_screen_wait(BuiltInScreen(name))

    async def _use_built_in(self, name: str | None) -> None:
        def on_built_in(before: Layer) -> Layer:
            shared = {it: value for it, value in before.shared.items() if it != "base_url"}
            return Layer(shared | {"model": f"{BUILT_IN}{name}"})

        if name:
            # Only the model was chosen, so no flag of this start is saved with it.
            self._save(on_built_in)
            await self._apply(on_built_in(self._bench_state.settings.as_layer()))

    def _save(self, change: Callable[[Layer], Layer]) -> None:
        try:
            config = load_config()
            choices = change(config.choices)
            # A key from the environment is used, and never written down.
            keys = {**config.choices.keys, **choices.keys}
            # A handout's address does not become the user's own by being left in the form.
            typed = choices.urls - self._bench_state.settings.as_layer().urls - config.choices.urls
            accepted = config.choices.handout_servers - typed
            choices = replace(choices, keys=keys, handout_servers=accepted)
            save_config(replace(config, choices=choices))
        except UserError as error:
            self._bench.warn(str(error))

    async def _apply(self, choices: Layer, carry_on: bool = False) -> None:
        now = self._bench_state.settings
        chosen = replace(now, roles=resolve(choices, {}).roles, keys={**now.keys, **choices.keys})
        await self._use(chosen, go_live=not carry_on)

    async def _use(self, settings: Settings, go_live: bool) -> None:
        bench, had_model = self._bench, self._bench_state.live is not None
        if had_model:
            bench.session_worker.cancel()
        if (experiment := self._runner.experiment) and experiment.setup.borrowed:
            # It runs on the built-in model that is about to be closed.
            self._runner.stop()
        await self._bench_state.connect(settings)
        self._down = False
        # A run that has steps of the user's own carries on, with the new model from here.
        if go_live and not bench.session.changed:
            self._bench_state.go_live()
            bench.action_start_over()
        elif had_model:
            bench.launch(0)
        await self.greet()
