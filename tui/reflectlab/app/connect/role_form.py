"""Role form: the server, key and model of one role, tested as they are typed."""

from collections.abc import Iterable, Mapping
from typing import Any

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input, Label, Select, Static

from reflectlab.app.widgets.inputs import LineInput, good, hint, problem
from reflectlab.core.errors import UserError
from reflectlab.core.settings import BUILT_IN, check_key
from reflectlab.core.steps import Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_later, tr_plural
from reflectlab.core.urls import normalise_url
from reflectlab.models.builtin.catalogue import downloaded
from reflectlab.models.faults import ServerFault
from reflectlab.models.server.discovery import first_usable, list_models
from reflectlab.models.server.listing import Listing, spellings

_TEST_SECONDS = 8
_ASKING_FOR_A_KEY = (401, 403)
_LABELS = {
    Role.AUTHOR: (tr_later("Server address"), tr_later("Model")),
    Role.CRITIC: (tr_later("Critic server"), tr_later("Critic model")),
    Role.JUDGE: (tr_later("Judge server"), tr_later("Judge model")),
}


class RoleForm(Vertical):
    def __init__(self, role: Role, given: Mapping[str, Any], keys: Mapping[str, str]) -> None:
        super().__init__(id=role)
        inherits = role is not Role.AUTHOR
        self._role, self._keys = role, keys
        self.default_model: str | None = None
        """The model of the server here that answers when none is named."""
        self._key_url: str | None = None
        """The address at which the key was typed."""
        self.server = LineInput(
            given.get("base_url", ""),
            placeholder=tr_in("server", "the author's")
            if inherits
            else tr("such as localhost:8000"),
        ).add_class("server")
        self.key = Input(password=True, compact=True, classes="key")
        self.model = Select[str](
            [],
            prompt=tr_in("model", "the author's") if inherits else tr("the server's own"),
            compact=True,
        )
        self._offered: list[str] = []
        self._tested = "", ""
        self.finding = Static(classes="finding")
        self._first_model: str | None = given.get("model")

    def compose(self) -> ComposeResult:
        server, model = _LABELS[self._role]
        yield Horizontal(
            Label(tr(server)),
            self.server,
            Label(tr("API key"), classes="small for-key"),
            self.key,
        )
        yield Horizontal(Label(tr(model)), self.model, classes="model-row")
        yield self.finding

    def on_mount(self) -> None:
        self.offer([], self._first_model)
        self.on_address_changed()
        if self.server.value:
            self.test_soon()

    @property
    def url(self) -> str | None:
        return normalise_url(self.server.value) if self.server.value.strip() else None

    @property
    def has_choice(self) -> bool:
        """Whether there is a model to choose, or one has been chosen."""
        return len(self._offered) > 1 or self.model.selection is not None

    def choices(self) -> dict[str, str]:
        """Raises UserError if the address cannot be read."""
        values = {"base_url": self.url, "model": self.model.selection}
        return {name: value for name, value in values.items() if value}

    def keys(self) -> dict[str, str]:
        url, key = self.url, self.key.value.strip()
        return {url: check_key(key)} if url and key else {}

    def fill(self, listing: Listing, model: str | None) -> None:
        with self.prevent(Input.Changed):
            self.server.value = listing.url
        self.on_address_changed()
        self._show(listing, model)

    def offer(self, names: Iterable[str], chosen: str | None) -> None:
        self._offered = names = list(names)
        built_in = [BUILT_IN + name for name in downloaded()]
        offered = dict.fromkeys([*names, *built_in, *([chosen] if chosen else [])])
        self.model.set_options((Content(one_line(name)), name) for name in offered)
        if chosen:
            self.model.value = chosen
        self.set_class(self.has_choice, "has-choice")

    @on(Input.Changed, ".server")
    def on_address_changed(self) -> None:
        try:
            url = self.url
        except UserError:
            url = None
        # A key typed for one address must not follow the cursor to another.
        if url != self._key_url:
            self.key.value, self._key_url = "", url
        self.key.placeholder = (
            tr_in("API key", "saved") if url in self._keys else tr_in("API key", "if it needs one")
        )

    @on(Input.Blurred)
    @work(exclusive=True)
    async def test_soon(self) -> None:
        if self._tested != (self.server.value, self.key.value):
            await self.test()

    async def test(self) -> bool:
        typed = self.server.value, self.key.value
        works = await self._ask_server()
        self._tested = typed
        return works

    async def _ask_server(self) -> bool:
        try:
            if (url := self.url) is None:
                self.finding.update("")
                self.default_model = None
                return True
            self.finding.update(hint(tr("… testing")))
            key = self.keys().get(url) or self._keys.get(url)
            self._show(await list_models(url, key, _TEST_SECONDS), self.model.selection)
        except (UserError, ServerFault) as error:
            why = str(error)
            if isinstance(error, ServerFault) and error.status in _ASKING_FOR_A_KEY:
                self.add_class("wants-key")
                why = f"{error.cause} {tr('Type the API key beside the address.')}"
            self.finding.update(problem(why))
            return False
        return True

    def _show(self, listing: Listing, model: str | None) -> None:
        names = [info.model for info in listing.models]
        kept = model and (model.startswith(BUILT_IN) or set(spellings(model)) & set(names))
        self.offer(names, model if kept else None)
        usual = first_usable([listing], None)
        self.default_model = usual.model if usual else None
        window = next((info.window for info in listing.models if info.window), None)
        self.finding.update(good(_answers(tr(listing.kind), len(names), window)))


def _answers(server: str, models: int, window: int | None) -> str:
    if not window:
        return tr_plural(
            "{server} answers: {n:,} model.",
            "{server} answers: {n:,} models.",
            models,
            server=server,
        )
    return tr_plural(
        "{server} answers: {n:,} model, which holds {window:,} tokens at a time.",
        "{server} answers: {n:,} models, holding {window:,} tokens at a time.",
        models,
        server=server,
        window=window,
    )
