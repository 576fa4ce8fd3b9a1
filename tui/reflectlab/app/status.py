"""Status: the words that say what is answering."""

from collections.abc import Mapping

from textual.content import Content

from reflectlab.app.widgets.badges import DOUBTFUL, GOOD, MUTED
from reflectlab.core.steps import Origin, Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_later
from reflectlab.core.urls import host_and_port
from reflectlab.runs.authorship import is_given
from reflectlab.runs.bench.newcomer import shows_example
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.history import is_handed_out

_ROLES = {
    Role.AUTHOR: tr_later("author"),
    Role.CRITIC: tr_later("critic"),
    Role.JUDGE: tr_later("judge"),
}


def describe_source(
    bench_state: BenchState, down: bool = False, went_live: bool = False
) -> Content:
    fixed = tr_in("reply", "fixed")
    swaps = (
        (
            f"{tr(_ROLES[role])}: {tr('you') if model.origin is Origin.PERSON else fixed} · ",
            "bold $text-accent",
        )
        for role, model in bench_state.role_models.stand_ins.items()
    )
    given = f"{tr('given reply')} · " if is_given(bench_state.task) else ""
    return Content.assemble(
        (given, "bold $text-accent"), *swaps, _source(bench_state, down, went_live)
    )


def _source(bench_state: BenchState, down: bool, went_live: bool) -> Content:
    if (past := bench_state.replaying) and not (went_live and bench_state.live):
        label = tr("▶ replay, handed out") if is_handed_out(past.path) else tr("▶ replay")
        # The given reply is what is on show, and the run's author did not write it.
        models = None if is_given(bench_state.task) else _models(past.header.model_names())
        chosen = tr("a chosen example") if shows_example(bench_state) else None
        return _status(label, "$text-accent", models, chosen)
    return describe_model(bench_state, down)


def describe_model(bench_state: BenchState, down: bool = False) -> Content:
    if agent := bench_state.selection.agent:
        return _status(f"● {agent.name}", GOOD, agent.info.model if agent.info else None)
    if not bench_state.live:
        return _status(tr("○ no model"), MUTED)
    author = bench_state.settings.author
    host = host_and_port(author.base_url or "")
    servers = bench_state.live.servers()
    if down:
        return _status(tr("↯ down"), DOUBTFUL, host or author.model)
    if Role.AUTHOR not in servers:
        return _status(tr("○ connecting") if host else tr("○ loading"), MUTED, host or author.model)
    names = {role: info.model_name for role, info in servers.items()}
    return _status(f"● {tr(servers[Role.AUTHOR].kind)}", GOOD, _models(names), host)


def _models(names: Mapping[Role, str | None]) -> str:
    author = names.get(Role.AUTHOR)
    others = (
        f"{tr(_ROLES[role])} {name}" for role, name in names.items() if name not in (author, None)
    )
    return ", ".join([author or tr("unknown model"), *others])


def _status(label: str, colour: str, *details: str | None) -> Content:
    return Content.assemble(
        (label, f"bold {colour}"), *(f" · {one_line(it)}" for it in details if it)
    )
