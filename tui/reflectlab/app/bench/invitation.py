"""The invitation in the empty Author pane: how to begin, from where the user is."""

from reflectlab.core.text import duration, one_line
from reflectlab.core.translation import tr, tr_date, tr_later
from reflectlab.runs.authorship import is_given
from reflectlab.runs.bench.newcomer import has_history, shows_example
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.history import is_handed_out


def invitation(bench_state: BenchState) -> str:
    """What the empty Author pane says."""
    if bench_state.selection.guided:
        return tr("The answer will appear here.")
    if shows_example(bench_state) and not has_history():
        # The offer above it has said the rest.
        return _how_to_begin(bench_state, briefly=True)
    lessons = tr("New here? Press 5 for short guided lessons.")
    return f"{_how_to_begin(bench_state)}\n\n{lessons}"


def _how_to_begin(bench_state: BenchState, briefly: bool = False) -> str:
    go_live = tr(
        "For live answers, press b to run a model on this computer, or m to name a server."
    )
    if briefly:
        go_live = ""
    if past := bench_state.replaying:
        if is_handed_out(past.path):
            what = tr_later("This is a replay of a run that was handed out, made on {day}.")
        elif shows_example(bench_state):
            what = tr_later(
                "This is a replay of a real run, made on {day}. "
                "It was chosen because something goes wrong."
            )
        elif past.shipped:
            what = tr_later("This is a replay of a real run, made on {day}.")
        else:
            what = tr_later("This is a replay of an earlier run, made on {day}.")
        sentences = (
            tr(what, day=tr_date(past.header.started)),
            tr("It keeps its own checker.") if bench_state.settings.checker else "",
            tr("Press space to step through it."),
            tr("v lists its branches.") if past.forks else "",
            tr("Press h to go back to the live model.") if bench_state.live else go_live,
        )
        return " ".join(filter(None, sentences))
    if is_given(bench_state.task):
        return tr(
            "This task comes with a given reply, so no model is asked. Press space to see it."
        )
    if agent := bench_state.selection.agent:
        return tr(
            "Press space to give this task to {path}. It runs in a fresh folder, for up to {time}.",
            path=one_line(str(agent.path)),
            time=duration(agent.seconds),
        )
    if bench_state.live and bench_state.task.is_agent:
        return tr("The agent's replies and tool calls will appear here. Press space for a round.")
    if bench_state.live:
        return tr("The model's answer will stream in here. Press space to ask for it.")
    return f"{tr('No replay has this task. Press h for those that you can watch.')} {go_live}"
