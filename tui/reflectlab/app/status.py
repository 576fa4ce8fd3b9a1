"""The words in the top bar that say what is answering."""

from collections.abc import Sequence

from textual.content import Content

from reflectlab.app.badges import DOUBTFUL, GOOD, MUTED
from reflectlab.core.steps import Origin, Role
from reflectlab.core.text import one_line
from reflectlab.core.urls import host_and_port
from reflectlab.runs.workspace import Workspace


def describe_source(workspace: Workspace, down: bool = False, went_live: bool = False) -> Content:
    swaps = (
        (f"{role}: {'you' if model.origin is Origin.PERSON else 'fixed'} · ", "bold $text-accent")
        for role, model in workspace.cast.stand_ins.items()
    )
    return Content.assemble(*swaps, _source(workspace, down, went_live))


def _source(workspace: Workspace, down: bool, went_live: bool) -> Content:
    if (past := workspace.replaying) and not (went_live and workspace.live):
        label = "▶ RECORDING" if past.shipped else "▶ REPLAY"
        names = list(past.header.model_names().values())
        return _status(label, "$text-accent", _models(names))
    return describe_model(workspace, down)


def describe_model(workspace: Workspace, down: bool = False) -> Content:
    if not workspace.live:
        return _status("○ no model", MUTED)
    author = workspace.settings.author
    host = host_and_port(author.base_url or "")
    servers = workspace.live.servers()
    if down:
        return _status("↯ down", DOUBTFUL, host or author.model)
    if Role.AUTHOR not in servers:
        return _status("○ connecting" if host else "○ loading", MUTED, host or author.model)
    names = [info.model_name for info in servers.values()]
    return _status(f"● {servers[Role.AUTHOR].kind}", GOOD, _models(names), host)


def invitation(workspace: Workspace) -> str:
    """What the empty Author pane says."""
    go_live = "For live answers, press b to run a model on this computer, or m to name a server."
    if past := workspace.replaying:
        what = "recording of a real run" if past.shipped else "replay of an earlier run"
        what += f", made on {past.header.started:%Y-%m-%d}"
        what += ", which keeps its own checker" if workspace.settings.checker else ""
        branches = "v lists its branches. " if past.forks else ""
        return f"This is a {what}. Press space to step through it. {branches}" + (
            "Press h to go back to the live model." if workspace.live else go_live
        )
    if workspace.live:
        return "The model's answer will stream in here. Press space to ask for it."
    return f"No recording holds this task. {go_live}"


def _models(names: Sequence[str | None]) -> str:
    return ", critic ".join(dict.fromkeys(name or "unknown model" for name in names))


def _status(label: str, colour: str, *details: str | None) -> Content:
    return Content.assemble(
        (label, f"bold {colour}"), *(f" · {one_line(it)}" for it in details if it)
    )
