"""The fields that say how to read a task file. Each is named after its option."""

from collections.abc import Callable

from reflectlab.app.widgets.inputs import LineInput, Menu
from reflectlab.core.translation import tr
from reflectlab.tasks.files.options import FileOptions

ONLY_FOR_A_FILE = ("template", "choices_from", "skip_bad")
ONLY_IF_ASKED = "first_index"


def file_fields() -> dict[str, tuple[str, LineInput | Menu[str]]]:
    template = LineInput(
        placeholder=tr("columns in braces, as in {example}", example="{Title}: {Body}")
    )
    choices = LineInput(placeholder=tr("the columns of a question's options, if any"))
    first = Menu([(tr("infer"), ""), ("0", "0"), ("1", "1")], "", id="first_index")
    bad_rows = Menu([(tr("stop"), ""), (tr("skip"), "skip")], "", id="skip_bad")
    return {
        "template": (tr("Template"), template),
        "choices_from": (tr("Options"), choices),
        "first_index": (tr("First index"), first),
        "skip_bad": (tr("Bad rows"), bad_rows),
    }


def file_options(text: Callable[[str], str]) -> FileOptions:
    """`text` gives what a field holds."""
    first = text("first_index")
    return FileOptions(
        template=text("template") or None,
        expected_from=text("expected_from") or None,
        reply_from=text("reply_from") or None,
        choices_from=tuple(filter(None, map(str.strip, text("choices_from").split(",")))),
        first_index=(1 if first == "1" else 0) if first else None,
        skip_bad=bool(text("skip_bad")),
    )
