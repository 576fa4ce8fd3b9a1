"""The keys of the Prompts screen."""

from textual.binding import Binding, BindingType

from reflectlab.app.commands import FIRST_STEPS, grouped
from reflectlab.app.prompts.listing import BOARD, CASES, FINDING, PARTS
from reflectlab.core.translation import tr_later
from reflectlab.reports.optimise.facts_check import WHAT_THE_WRAPPER_DOES


def _key(key: str, action: str, name: str, tooltip: str, show: bool = False) -> Binding:
    return Binding(key, action, name, show, tooltip=tooltip)


PROMPTS_KEYS: list[BindingType] = [
    *grouped(
        FIRST_STEPS,
        _key("a", "rate", tr_later("Rate"), tr_later("Rate the replies of a run or a file, blind")),
        _key(
            "j",
            "judge",
            tr_later("Test a judge"),
            tr_later("Have a model score replies or compare pairs, or probe it for biases"),
        ),
        _key("n", "new", tr_later("Optimise"), tr_later("Search for a better prompt")),
    ),
    *grouped(
        tr_later("This run and others"),
        _key(
            "r",
            "resume",
            tr_later("Resume"),
            tr_later("Do what is unfinished or down, with the same settings"),
            True,
        ),
        _key(
            "s",
            "save",
            tr_later("Save"),
            tr_later("Keep the highlighted prompt, or the fitted criteria, under a name"),
            True,
        ),
        _key(
            "e",
            "edit",
            tr_later("Edit"),
            tr_later("Edit a rubric and judge again, or edit and add prompts and examples"),
            True,
        ),
        _key("h", "history", tr_later("Runs"), tr_later("Open a past run or a recording"), True),
        _key(
            "x",
            "export",
            tr_later("Export"),
            tr_later("Save the report, the ratings or a fine-tuning set"),
            True,
        ),
        _key("escape", "stop", tr_later("Stop"), tr_later("Stop the run, which r resumes"), True),
        _key("escape", "back", tr_later("Back"), tr_later("Go back to the finding"), True),
    ),
    *grouped(
        tr_later("Views"),
        _key("f", f"view('{FINDING}')", tr_later("Finding"), tr_later("The finding, as a picture")),
        _key(
            "c",
            f"view('{PARTS}')",
            tr_later("Candidates or criteria"),
            tr_later("What changed in each prompt, or which of a rubric's questions matter"),
        ),
        _key(
            "l",
            f"view('{BOARD}')",
            tr_later("List"),
            tr_later("The leaderboard of prompts, or every reply, pair or probe"),
        ),
        _key(
            "d",
            f"view('{CASES}')",
            tr_later("Disagreements"),
            tr_later("Where a judge leaves the ratings or the check, or changes its mind"),
        ),
        _key(
            "z", "report", tr_later("Report"), tr_later("The report with every table, or go back")
        ),
        _key("w", "wrapper", tr_later("Wrapper"), WHAT_THE_WRAPPER_DOES),
        _key("enter", "open", tr_later("Open"), tr_later("List its replies, or open the reply")),
    ),
]
