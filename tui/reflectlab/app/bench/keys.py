"""Keys of the bench. Help and the palette are made from these, and the key bar from a few."""

from textual.binding import Binding, BindingType

from reflectlab.app.bench.run_state import RunState
from reflectlab.app.commands import FIRST_STEPS, grouped
from reflectlab.core.outcomes import Outcome
from reflectlab.core.translation import tr_later


def _key(keys: str, action: str, name: str, meaning: str) -> Binding:
    return Binding(keys, action, name, tooltip=meaning)


PANE_KEYS = [
    _key("z", "enlarge", tr_later("Enlarge"), tr_later("Enlarge the pane in focus, or restore it")),
    _key("c", "copy", tr_later("Copy"), tr_later("Copy the selection, or the pane in focus")),
]
BENCH_KEYS: list[BindingType] = [
    *grouped(
        FIRST_STEPS,
        _key(
            "space", "step", tr_later("Step"), tr_later("Run one step, or retry one that was down")
        ),
        _key("r", "run", tr_later("Run"), tr_later("Run to the end")),
        _key("right", "move(1)", tr_later("Next task"), tr_later("Open the next task")),
        _key("left", "move(-1)", tr_later("Previous task"), tr_later("Open the task before")),
        _key("t,slash", "pick_task", tr_later("Task"), tr_later("Search for a task to open")),
        _key(
            "a",
            "next_arm",
            tr_later("After the answer"),
            tr_later("Change what follows the first answer, or the agent"),
        ),
        _key(
            "m",
            "app.connect",
            tr_later("Model"),
            tr_later("Choose the server and model for each role"),
        ),
        _key("n", "new_task", tr_later("New"), tr_later("Write a task of your own")),
    ),
    *grouped(
        tr_later("Go back and look closer"),
        _key("escape", "stop", tr_later("Stop"), tr_later("Stop at once, and close the stream")),
        _key("x", "new_run", tr_later("Start over"), tr_later("Clear the panes for a new run")),
        _key(
            "left_square_bracket",
            "rewind(-1)",
            tr_later("Back a step"),
            tr_later("Go back through finished steps"),
        ),
        _key(
            "right_square_bracket",
            "rewind(1)",
            tr_later("Forward a step"),
            tr_later("Go forward through them"),
        ),
        _key(
            "i",
            "inspect",
            tr_later("Inspect"),
            tr_later("See what any step sends, and copy it as curl"),
        ),
        _key(
            "q",
            "whole_question",
            tr_later("Question"),
            tr_later("Read the whole question, with its earlier turns"),
        ),
        _key(
            "v",
            "branches",
            tr_later("Branches"),
            tr_later("View the branches, to open or compare them"),
        ),
        _key(
            "h",
            "history",
            tr_later("History"),
            tr_later("Replay a past run, or one that ships with the app"),
        ),
        *PANE_KEYS,
    ),
    *grouped(
        tr_later("Change what happens"),
        _key(
            "e",
            "edit_reply",
            tr_later("Edit"),
            tr_later("Change the latest answer, review or tool result"),
        ),
        _key(
            "p",
            "edit_prompt",
            tr_later("Edit prompt"),
            tr_later("Change the next prompt, and send it"),
        ),
        _key(
            "f",
            "fork",
            tr_later("Fork"),
            tr_later("Redo the latest step with another model or temperature"),
        ),
        _key(
            "s", "swap", tr_later("Swap"), tr_later("Make any role a model, a fixed reply or you")
        ),
        _key(
            "A",
            "pick_arm",
            tr_later("Pick from a list"),
            tr_later("Choose what follows the answer, its votes or its reviewer"),
        ),
        _key(
            "o",
            "both_arms",
            tr_later("Side by side"),
            tr_later("Compare two ways to improve the same answer"),
        ),
        _key(
            "k",
            "choose_judges",
            tr_later("Judge"),
            tr_later("Have a judge score the answer, by a rubric"),
        ),
        _key(
            "u",
            "choose_agent",
            tr_later("Agent"),
            tr_later("Use your own agent, or switch the guard"),
        ),
        _key(
            "plus",
            "more_rounds",
            tr_later("Rounds"),
            tr_later("Start over with more rounds: 1, 2, 3 or 5"),
        ),
        _key(
            "b",
            "app.built_in",
            tr_later("Built-in model"),
            tr_later("Run a model on this computer"),
        ),
    ),
    *grouped(
        tr_later("Guess and present"),
        _key(
            "g",
            "guess_first",
            tr_later("Guess first"),
            tr_later("Hide the checker until you have guessed, or stop"),
        ),
        _key(
            "y", "guess(True)", tr_later("Guess right"), tr_later("Guess that the answer is right")
        ),
        _key(
            "w", "guess(False)", tr_later("Guess wrong"), tr_later("Guess that the answer is wrong")
        ),
        _key(
            "P",
            "present",
            tr_later("Present"),
            tr_later("For a projector: one pane at a time, and the room's vote"),
        ),
    ),
    *grouped(
        tr_later("Tasks"),
        _key(
            "j",
            "just_ask",
            tr_later("Just ask"),
            tr_later("Ask a question that has no expected answer"),
        ),
        _key(
            "d",
            "copy_task",
            tr_later("Save as task"),
            tr_later("Edit a copy of this task or question, to save it"),
        ),
        _key(
            "l", "next_language", tr_later("Task language"), tr_later("The suite's next language")
        ),
    ),
]


def keys_that_matter(state: RunState, is_enlarged: bool) -> dict[str, str]:
    """For the key bar: actions, each with its label if that is not the usual one."""
    vary = "choose_agent" if state.is_agent else "next_arm"
    if state.awaits_guess:
        return {"guess(True)": "", "guess(False)": "", "guess_first": tr_later("Stop guessing")}
    if state.is_streaming:
        now = ["stop", "run", "enlarge"]
    elif not state.calls:
        now = ["step", "run", "move(1)", "pick_task", "app.connect"]
    elif not state.result:
        now = ["step", "run", "edit_reply", "move(1)", vary]
    elif state.result.grade.outcome is Outcome.DOWN:
        return {"step": tr_later("Try it again"), "app.connect": "", "inspect": "", "move(1)": ""}
    elif state.result.grade.keyless:
        now = ["copy_task", "just_ask", vary, "pick_task"]
    else:
        now = ["move(1)", vary, "edit_reply", "new_run", "new_task"]
    # Translators: a key's label, for going back from one enlarged pane to all four.
    back = {"enlarge": tr_later("All panes")} if is_enlarged else {}
    return back | dict.fromkeys(now, "") | back
