"""Connection screen: a server's address, and folded away, each role's own and how it is asked."""

from collections.abc import Mapping
from typing import Any

from rich.cells import cell_len
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Collapsible, Input, Label, Static

from reflectlab.app.connect.finer_settings import FinerSettings
from reflectlab.app.connect.role_form import RoleForm
from reflectlab.app.widgets.badges import GOOD, MUTED
from reflectlab.app.widgets.dialog_keys import show_keys
from reflectlab.app.widgets.inputs import FIELD_KEYS, LineInput, Tick, hint, problem
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.errors import UserError
from reflectlab.core.settings import (
    BUILT_IN,
    FINER_SETTINGS,
    MODEL_ROLES,
    Layer,
    Settings,
    check_option,
)
from reflectlab.core.steps import Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.core.urls import host_and_port
from reflectlab.models.server.discovery import discover
from reflectlab.models.server.listing import Listing

_USUAL_LABEL_WIDTH = 15
_MOST_FOUND = 4
_NUMBERS = ("max_tokens", "temperature")


def _describe(found: Listing) -> Content:
    names = ", ".join(info.model_name for info in found.models[:8]) or tr("no models")
    return Content.assemble(
        (f"● {tr(found.kind):<10}", GOOD),
        f"{host_and_port(found.url):<18}",
        (one_line(names), MUTED),
    )


class ConnectionScreen(ModalScreen[Layer | None]):
    """Gives the choices to use and save. They hold only the keys that were typed here."""

    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = "#author .server"
    BINDINGS = [
        Binding(
            "escape",
            "dismiss",
            tr_later("Cancel"),
            tooltip=tr_later("Leave the connection as it was"),
        ),
        Binding(
            "ctrl+s",
            "use",
            tr_later("Use"),
            tooltip=tr_later("Test these choices, then use and save them"),
        ),
        Binding(
            "ctrl+b",
            "built_in",
            tr_later("Built-in"),
            tooltip=tr_later("Run a model on this computer"),
        ),
        Binding(
            "ctrl+r",
            "look",
            tr_later("Look again"),
            tooltip=tr_later("Look for servers on this computer"),
        ),
        *FIELD_KEYS,
    ]

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._before = settings.as_layer()
        self.found = RowList(_describe, empty=tr("Looking…"))
        self.author = RoleForm(Role.AUTHOR, self._before.shared, settings.keys)
        self.others = {
            role: RoleForm(role, self._before.roles[role], settings.keys)
            for role in MODEL_ROLES[1:]
        }
        self.finer = FinerSettings(settings)
        # What is in use is never hidden.
        is_in_use = self.finer.in_use or any(self._before.roles[it] for it in self.others)
        self.rest = Collapsible(
            title=tr("API key, critic, judge and limits"), collapsed=not is_in_use, id="rest"
        ).set_class(not is_in_use, "-collapsed")
        self._now, self._keys = settings.author, settings.keys

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", can_focus=False) as dialog:
            dialog.border_title = tr("Connect a model")
            show_keys(dialog, tr("enter connect · tab next · ^r look again · esc cancel"))
            yield Static(hint(tr("Type the address of a server that runs a model.")), id="about")
            yield self.author
            yield Label(tr("Found on this computer"), classes="heading")
            yield self.found
            with self.rest:
                yield from self.others.values()
                with Horizontal(id="asking"):
                    yield Label(tr("Token limit"))
                    yield LineInput(str(self._now.max_tokens), id="max_tokens")
                    yield Label(tr("temperature"), classes="small")
                    yield LineInput(f"{self._now.temperature:g}", id="temperature")
                    yield Tick(tr("thinking"), self._now.think)
                yield self.finer
            yield Static(id="problem")
            with Horizontal(id="buttons"):
                yield Button(tr("Built-in model ^b"), action="screen.built_in", compact=True)
                yield Button(tr("Use and save ^s"), "primary", action="screen.use", compact=True)

    def on_mount(self) -> None:
        labels = self.query("Horizontal > Label:first-child").results(Label)
        width = max(cell_len(str(label.content)) for label in labels) + 1
        if width > _USUAL_LABEL_WIDTH:
            self.query("Horizontal > Label:first-child").set_styles(width=width)
            self.query(".finding, #problem").set_styles(padding=(0, 0, 0, width))
        self.show_rest()
        self.action_look()

    @on(Collapsible.Toggled)
    def show_rest(self) -> None:
        self.author.set_class(self.rest.collapsed, "folded")

    @on(Input.Submitted, "RoleForm Input")
    @work(exclusive=True, group="using")
    async def take_address(self, submitted: Input.Submitted) -> None:
        """With nothing else to decide, an address that works is used at once."""
        form = submitted.input.query_ancestor(RoleForm)
        if form is self.author and not form.server.value and self.found.current:
            self.take_found()
        elif not await form.test():
            if form.has_class("wants-key"):
                form.key.focus()
        elif form.has_choice:
            self.call_after_refresh(form.model.focus)
        elif self.rest.collapsed:
            self.action_use()

    @work(exclusive=True, group="looking")
    async def action_look(self) -> None:
        self.found.empty = tr("Looking…")
        self.found.show([])
        try:
            listings = await discover()
            self.found.empty = tr("No server. Press ^b to run a model on this computer.")
        except UserError as error:
            listings, self.found.empty = [], str(error)
        self.found.show(listings)
        self.found.styles.height = max(min(len(listings), _MOST_FOUND), 2)
        if not listings and self.found.has_focus:
            self.author.server.focus()
        self.found.can_focus = bool(listings)

    @on(RowList.Selected)
    def take_found(self) -> None:
        if listing := self.found.current:
            self.author.fill(listing, None)
            if self.author.has_choice or not self.rest.collapsed:
                self.call_after_refresh(self.author.model.focus)
            else:
                self.action_use()

    def action_built_in(self) -> None:
        from reflectlab.app.connect.builtin import BuiltInScreen

        def chosen(name: str | None) -> None:
            if name:
                form.server.value = ""
                form.offer([], BUILT_IN + name)
                self.action_use()

        form = next((it for it in self.others.values() if it.has_focus_within), self.author)
        self.app.push_screen(BuiltInScreen(), chosen)

    @work(exclusive=True, group="using")
    async def action_use(self) -> None:
        notice = self.query_one("#problem", Static)
        notice.update("")
        for form in (self.author, *self.others.values()):
            if not await form.test():
                self.rest.collapsed &= form is self.author
                (form.key if form.has_class("wants-key") else form.server).focus()
                return
        try:
            choices = self._choices()
        except UserError as error:
            notice.update(problem(str(error)))
            self.call_after_refresh(notice.scroll_visible, animate=False)
            return
        if self.is_active:
            self.dismiss(choices)

    def _choices(self) -> Layer:
        author = self.author.choices()
        if not ("base_url" in author or author.get("model", "").startswith(BUILT_IN)):
            raise UserError(tr("The author has no model. Type a server's address, or press ^b."))
        asking: dict[str, Any] = {"think": self.query_one(Tick).value}
        for name in _NUMBERS:
            typed = self.query_one(f"#{name}", Input).value.strip()
            asking[name] = check_option(
                name, typed.replace(",", "" if name == "max_tokens" else ".")
            )
        roles, keys = {}, self.author.keys()
        for role, form in self.others.items():
            roles[role] = own = _not_in_the_form(self._before.roles[role]) | form.choices()
            if form.default_model and "model" not in own and "model" in author:
                own["model"] = form.default_model
            keys |= form.keys()
        finer = self.finer.choices([*self._keys.values(), *keys.values()])
        roles = {role: {**roles.get(role, {}), **own} for role, own in finer.roles.items()}
        shared = _not_in_the_form(self._before.shared) | author | asking
        return Layer({**shared, **finer.shared}, roles, keys)


def _not_in_the_form(values: Mapping[str, Any]) -> dict[str, Any]:
    shown = ("base_url", "model", *FINER_SETTINGS)
    return {name: value for name, value in values.items() if name not in shown}
