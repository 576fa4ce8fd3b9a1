"""The keys of the lesson maker."""

from textual.binding import Binding, BindingType

from reflectlab.core.translation import tr_later

MAKER_KEYS: list[BindingType] = [
    Binding("t", "tick", tr_later("Tasks"), tooltip=tr_later("Tick the tasks of the lesson")),
    Binding(
        "r",
        "record",
        # Translators: a verb.
        tr_later("Record"),
        tooltip=tr_later("Record the answers that are missing, or take them from a past run"),
    ),
    Binding(
        "w",
        "write",
        tr_later("Write"),
        tooltip=tr_later("Write a sentence and an explanation for each task"),
    ),
    Binding("p", "preview", tr_later("Preview"), tooltip=tr_later("Take the lesson as a learner")),
    Binding("s,ctrl+s", "save", tr_later("Save"), tooltip=tr_later("Save the file for your class")),
    Binding(
        "x",
        "forget",
        tr_later("Another answer"),
        False,
        tooltip=tr_later("Let go of this task's answer, to record another"),
    ),
    Binding(
        "shift+up,left_square_bracket",
        "shift(-1)",
        tr_later("Move up"),
        False,
        tooltip=tr_later("Put this task earlier in the lesson"),
    ),
    Binding(
        "shift+down,right_square_bracket",
        "shift(1)",
        tr_later("Move down"),
        False,
        tooltip=tr_later("Put this task later in the lesson"),
    ),
    Binding(
        "m",
        "model",
        tr_later("Model"),
        False,
        tooltip=tr_later("Choose the server and model for each role"),
    ),
    Binding(
        "D",
        "delete",
        tr_later("Delete the lesson"),
        False,
        tooltip=tr_later("Delete the lesson, after asking you"),
    ),
    Binding(
        "escape",
        "leave",
        tr_later("Back"),
        tooltip=tr_later("Stop recording, or go back to the lessons. Everything is kept."),
    ),
]
