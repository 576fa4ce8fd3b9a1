"""The keys of the Experiments screen. The footer has those that matter most."""

from textual.binding import Binding, BindingType

from reflectlab.app.commands import FIRST_STEPS, grouped
from reflectlab.core.translation import tr_later

EXPERIMENTS_KEYS: list[BindingType] = [
    *grouped(
        FIRST_STEPS,
        Binding(
            "n",
            "new",
            tr_later("New"),
            tooltip=tr_later("Run a suite, your own tasks or a file, and see what helps"),
        ),
        Binding(
            "enter",
            "open_cell",
            tr_later("Open"),
            False,
            tooltip=tr_later("Open the cell in four panes"),
        ),
        Binding(
            "z",
            "report",
            tr_later("Report"),
            tooltip=tr_later("Enlarge the report, or go back to the grid"),
        ),
        Binding(
            "f",
            "filter",
            tr_later("Filter"),
            tooltip=tr_later("Only not right, fixed, broken, and so on"),
        ),
    ),
    *grouped(
        tr_later("This run and others"),
        Binding(
            "r",
            "resume",
            tr_later("Resume"),
            tooltip=tr_later("Do what is unfinished or down, with the same settings"),
        ),
        Binding("h", "history", tr_later("Runs"), tooltip=tr_later("Open a past experiment")),
        Binding(
            "c",
            "compare",
            tr_later("Compare"),
            False,
            tooltip=tr_later("Compare this run with any others, task by task"),
        ),
        Binding(
            "x",
            "export",
            tr_later("Export"),
            tooltip=tr_later("Save the report as Markdown, HTML, CSV, JSON or SVG"),
        ),
        Binding(
            "escape",
            "stop",
            tr_later("Stop"),
            tooltip=tr_later("Stop the experiment, which r resumes"),
        ),
        Binding("escape", "back", tr_later("Back"), tooltip=tr_later("Go back to the grid")),
    ),
    *grouped(
        tr_later("Go on from these answers"),
        Binding(
            "a",
            "other_arms",
            tr_later("Try more"),
            tooltip=tr_later("Try other approaches or critics on the same first answers"),
        ),
        Binding(
            "p",
            "critics_prompt",
            tr_later("Prompt"),
            False,
            tooltip=tr_later("Edit the critic's prompt, and run it over the same first answers"),
        ),
        Binding(
            "g",
            "regrade",
            tr_later("Regrade"),
            False,
            tooltip=tr_later("Grade a copy of the run again, with no model"),
        ),
        Binding(
            "o",
            "overrule",
            tr_later("Overrule"),
            False,
            tooltip=tr_later("Give the cell's reply your own grade, or take that back"),
        ),
    ),
]
