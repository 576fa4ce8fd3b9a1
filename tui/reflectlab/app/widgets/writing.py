"""Writing or changing a text by hand: a prompt, a reply, a review or a question."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static, TextArea

from reflectlab.app.keys import with_second
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.app.widgets.inputs import TextBox
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.pane.line import our_line
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.checks.reviews.verdict import read_verdict
from reflectlab.core.errors import UserError
from reflectlab.core.files import read_text
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Verdict
from reflectlab.core.translation import tr, tr_later

_VERDICT_LINES: dict[Lang, tuple[str, str]] = {
    "en": ("VERDICT: INCORRECT", "VERDICT: CORRECT"),
    "pl": ("WERDYKT: BŁĘDNA", "WERDYKT: POPRAWNA"),
    "pt": ("VEREDITO: INCORRETA", "VEREDITO: CORRETA"),
}
_VERDICTS = {
    Verdict.CORRECT: tr_later("verdict: correct"),
    Verdict.INCORRECT: tr_later("verdict: incorrect"),
    None: tr_later("no verdict yet"),
}


class WritingScreen(Screen[str | None]):
    """Closes with the text, or with None. Given a language, the text is a review in it."""

    AUTO_FOCUS = "TextBox"
    BINDINGS = [
        Binding("ctrl+s", "use", tr_later("Use"), tooltip=tr_later("Use this text")),
        Binding(
            with_second("ctrl+g"),
            "verdict",
            tr_later("Verdict"),
            tooltip=tr_later("Add the verdict line, or turn it round"),
        ),
        Binding(
            "ctrl+o",
            "outside",
            tr_later("$EDITOR"),
            tooltip=tr_later("Edit the text in your own editor"),
        ),
        Binding(
            "escape",
            "leave",
            tr_later("Cancel"),
            tooltip=tr_later("Leave, asking first if there is typing"),
        ),
    ]

    def __init__(
        self, heading: str, text: str = "", *, asked: str = "", review_in: Lang | None = None
    ) -> None:
        super().__init__()
        self._heading, self._opened, self._asked, self._lang = heading, text, asked, review_in
        self.box = TextBox(text, title=tr("Your text"), placeholder="", id="text")

    def compose(self) -> ComposeResult:
        yield Static(Content(self._heading), classes="bar")
        if self._asked:
            pane = Pane(tr("Asked"), "asked")
            pane.following = False
            pane.document.replace_from(0, map(our_line, self._asked.split("\n")))
            yield pane
        yield from (self.box, KeyBar())

    def on_mount(self) -> None:
        self.box.move_cursor(self.box.document.end)
        self.show_verdict()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "verdict" or self._lang is not None

    @on(TextArea.Changed)
    def show_verdict(self) -> None:
        if self._lang:
            verdict = read_verdict(self.box.typed).verdict
            self.box.border_subtitle = tr(_VERDICTS[verdict])

    def action_verdict(self) -> None:
        box, lines = self.box, _VERDICT_LINES[self._lang or "en"]
        body, _, last = box.text.rstrip().rpartition("\n")
        if last in lines:
            start, line = (body.count("\n") + bool(body), 0), lines[not lines.index(last)]
        else:
            start, line = box.document.end, f"\n{lines[0]}" if box.text else lines[0]
        box.replace(line, start, box.document.end)

    def action_use(self) -> None:
        if self.is_active:
            self.dismiss(self.box.typed)

    async def may_leave(self) -> bool:
        if self.box.typed == self._opened:
            return True
        ask = ConfirmScreen(
            tr("Leave?"), tr("Discard what you typed?"), yes=tr("Discard"), no=tr("Keep writing")
        )
        return await self.app.push_screen_wait(ask)

    @work
    async def action_leave(self) -> None:
        if self.is_active and await self.may_leave() and self.is_active:
            self.dismiss(None)

    def action_outside(self) -> None:
        try:
            with self.app.suspend():
                edited = _edit_outside(self.box.typed)
        except SuspendNotSupported:
            edited = UserError(
                tr("This terminal cannot hand over to an editor. Edit the text here.")
            )
        if isinstance(edited, UserError):
            self.notify(str(edited), severity="warning")
        else:
            self.box.replace(edited, (0, 0), self.box.document.end)


def _edit_outside(text: str) -> str | UserError:
    """An error is returned, since one raised during `suspend` would leave the app suspended."""
    windows = os.name == "nt"
    editor = (
        os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if windows else "vi")
    )
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "text.md"
            path.write_text(f"{text}\n", encoding="utf-8")
            quoted = f'"{path}"' if windows else shlex.quote(str(path))
            if code := subprocess.call(f"{editor} {quoted}", shell=True):
                return UserError(
                    tr(
                        "{editor} exited with {code}, so nothing changed. Check EDITOR.",
                        editor=editor,
                        code=code,
                    )
                )
            return read_text(path).removesuffix("\n")
    except OSError as error:
        return UserError(
            tr(
                "Cannot edit in {editor}: {cause}. Edit the text here.",
                editor=editor,
                cause=error.strerror,
            )
        )
    except UserError as error:
        return error
