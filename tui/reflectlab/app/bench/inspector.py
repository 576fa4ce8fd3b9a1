"""The inspector: the exact messages and parameters of each step, past or next."""

import json
from collections.abc import Container, Iterator, Sequence
from typing import Literal

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from reflectlab.app.bench.run_state import evaluates, step_name
from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.pane.line import Line, our_line
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.core.steps import Origin, Role
from reflectlab.core.text import escape_controls
from reflectlab.core.translation import tr, tr_later
from reflectlab.models.written_calls import as_text, with_calls_written
from reflectlab.runs.bench.exchange import Exchange

Wish = Literal["reply", "prompt", "fork"]
_NOT_SENT = {
    Origin.PERSON: tr_later("written by hand"),
    Origin.FIXED: tr_later("a fixed reply"),
    Origin.TOOL: tr_later("a tool"),
}


class InspectorScreen(Screen[tuple[Wish, Exchange] | None]):
    BINDINGS = [
        Binding(
            "left",
            "move(-1)",
            tr_later("Earlier"),
            priority=True,
            tooltip=tr_later("The step before"),
        ),
        Binding(
            "right", "move(1)", tr_later("Later"), priority=True, tooltip=tr_later("The step after")
        ),
        Binding(
            "c",
            "copy",
            tr_later("Copy curl"),
            tooltip=tr_later("Copy the request as a curl command, with no API key"),
        ),
        Binding(
            "e",
            "wish('reply')",
            tr_later("Edit reply"),
            tooltip=tr_later("Change this step's reply"),
        ),
        Binding(
            "p",
            "wish('prompt')",
            tr_later("Prompt"),
            tooltip=tr_later("Change this step's prompt, and send it"),
        ),
        Binding(
            "f",
            "wish('fork')",
            tr_later("Fork"),
            tooltip=tr_later("Take it with another model or temperature"),
        ),
        Binding("escape,i", "dismiss", tr_later("Back"), tooltip=tr_later("Go back to the bench")),
    ]

    def __init__(self, steps: Sequence[Exchange], place: int, keyed_urls: Container[str]) -> None:
        super().__init__()
        self._steps, self._place, self._keyed_urls = steps, place, keyed_urls
        self._bar = Static(classes="bar")
        self.pane = Pane(tr("Inspect"), "inspect")
        self._show()

    def compose(self) -> ComposeResult:
        yield from (self._bar, self.pane, KeyBar())

    def _show(self) -> None:
        names = (
            Content.styled(f" {_name(step)} ", "bold reverse" if at == self._place else MUTED)
            for at, step in enumerate(self._steps)
            if abs(at - self._place) <= 3
        )
        self._bar.update(Content(" ").join(names))
        self.pane.following = False
        self.pane.document.replace_from(0, _lines(self._steps[self._place]))

    def action_move(self, by: int) -> None:
        self._place = max(0, min(self._place + by, len(self._steps) - 1))
        self._show()
        self.pane.action_scroll_home()
        self.pane.following = False
        self.pane.fit()

    def action_copy(self) -> None:
        step = self._steps[self._place]
        if command := step.as_curl(needs_key=step.url in self._keyed_urls):
            self.app.copy_to_clipboard(escape_controls(command))
            self.notify(tr("Copied as a curl command."), timeout=2)
        else:
            self.notify(
                tr("No server that has answered takes this step, so there is no curl command.")
            )

    def action_wish(self, wish: Wish) -> None:
        if self.is_active:
            self.dismiss((wish, self._steps[self._place]))


def _name(step: Exchange) -> str:
    name = step_name(step.address)
    if step.address.role is Role.TOOL and not evaluates(step.address):
        name = tr("tool {round}.{n}", round=step.address.round, n=step.address.part + 1)
    return name if step.result else tr("next: {step}", step=name)


def _section(heading: str, text: str) -> Iterator[Line]:
    yield our_line()
    yield our_line((f"{heading} ", "bold $text-primary"), rule=True)
    yield from map(our_line, text.split("\n"))


def _lines(step: Exchange) -> Iterator[Line]:
    rows = {tr("answered by"): tr(_NOT_SENT[step.origin])} if step.origin in _NOT_SENT else {}
    rows = rows or ({tr("answered by"): tr("your own agent")} if step.own_agent else {})
    if not rows:
        rows = {"url": f"{step.url}/chat/completions"} if step.url else {}
        rows |= {name: json.dumps(it, ensure_ascii=False) for name, it in step.parameters.items()}
    tools = step.parameters["tools"] if rows.pop("tools", None) else ()
    width = max(map(len, rows)) + 2
    for name, value in rows.items():
        yield our_line(value, gutter=((escape_controls(name).ljust(width), MUTED),))
    for message in step.as_sent.messages:
        yield from _section(message.role, with_calls_written(message.content, message.tool_calls))
    if isinstance(tools, list):
        yield from _section("tools", "\n".join(json.dumps(it, ensure_ascii=False) for it in tools))
    if result := step.result:
        if result.thinking:
            yield from _section(tr("→ thinking"), result.thinking)
        ending = result.fault.outcome if result.fault else result.finish_reason
        text = as_text(result) if result.tool_calls and not result.prompted else result.text
        yield from _section(
            tr("→ reply ({ending})", ending=ending) if ending else tr("→ result"), text
        )
