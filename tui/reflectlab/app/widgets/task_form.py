"""A task's fields, with what the checker makes of the expected value."""

import asyncio

from textual import on, work
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, Vertical, VerticalGroup
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Label, Select, Static, TextArea

from reflectlab.app.widgets.inputs import Choice, LineInput, TextBox, good, hint, problem
from reflectlab.checks.spec import Check, Kind
from reflectlab.core.errors import UserError
from reflectlab.core.languages import LANGUAGES
from reflectlab.tasks.draft import Draft
from reflectlab.tasks.task import KINDS

# For each kind: an example of an expected value, and when a reply passes.
_GUIDE: dict[Kind, tuple[str, str]] = {
    "number": ("51", "the answer is this number"),
    "date": ("24 February 2027", "the answer is this date"),
    "weekday": ("Thursday", "the answer is this day of the week"),
    "choice": ("B", "the answer is this option's letter"),
    "text": ("Paris", "the answer is this text"),
    "contains": ("plum", "the reply holds this as a whole word or number"),
    "regex": ("INC-[0-9]{5}", "the reply matches this pattern"),
}


class TaskForm(Vertical):
    class Changed(Message):
        """A field changed; `draft` has them all."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._opened = draft
        self.prompt = TextBox(
            draft.prompt,
            title="Prompt",
            placeholder="The question for the model. For one about dates, press ctrl+g.",
            id="prompt",
        )
        self.kind = Choice([(kind, kind) for kind in KINDS], draft.kind, id="kind")
        self.expected = LineInput(_as_typed(draft), id="expected")
        self.lang = Choice(
            [(name, lang) for lang, name in LANGUAGES.items()], draft.lang, id="lang"
        )
        self.group = LineInput(
            draft.group, placeholder="optional; reports total by group", id="group"
        )
        self._understood = Static(id="understood")

    def compose(self) -> ComposeResult:
        yield self.prompt
        with VerticalGroup(id="check") as panel:
            panel.border_title = "Check"
            yield HorizontalGroup(Label("Kind"), self.kind, Label("Expected"), self.expected)
            yield HorizontalGroup(Label("Language"), self.lang, Label("Group"), self.group)
            yield self._understood

    @property
    def draft(self) -> Draft:
        kind, expected = self.kind.chosen, self.expected.typed
        # A saved 1.234 must not be read afresh, as a thousand and more, in another language.
        untouched = (kind, expected) == (self._opened.kind, _as_typed(self._opened))
        return Draft(
            prompt=self.prompt.typed,
            kind=kind,
            expected=self._opened.expected if untouched else expected,
            lang=self.lang.chosen,
            group=self.group.typed,
        )

    def set_check(self, check: Check) -> None:
        self.kind.value, self.expected.value = check.kind, str(check.expected)

    def set_prompt(self, prompt: str, group: str) -> None:
        """Replace the prompt in a way that ctrl+z undoes, and fill in the group if it is empty."""
        self.prompt.replace(prompt, (0, 0), self.prompt.document.end)
        self.group.value = self.group.value or group

    def on_mount(self) -> None:
        self.prompt.move_cursor(self.prompt.document.end)
        self._check_changed()

    @on(TextArea.Changed)
    @on(Input.Changed, "#group")
    def _changed(self) -> None:
        self.post_message(self.Changed())

    @on(Select.Changed)
    @on(Input.Changed, "#expected")
    def _check_changed(self) -> None:
        self.expected.placeholder = f"such as {_GUIDE[self.kind.chosen][0]}"
        self._explain(self.draft)
        self._changed()

    @work(exclusive=True)
    async def _explain(self, draft: Draft) -> None:
        self._understood.update(await asyncio.to_thread(_explanation, draft))


def _as_typed(draft: Draft) -> str:
    text = str(draft.expected)
    with_comma = isinstance(draft.expected, float) and draft.lang != "en"
    return text.replace(".", ",") if with_comma else text


def _explanation(draft: Draft) -> Content:
    if draft.expected == "":
        return hint(f"A reply is right when {_GUIDE[draft.kind][1]}.")
    # The checker's word lists load here, off the screen's thread.
    from reflectlab.checks.expected import understand

    try:
        return good(f"Understood as {understand(draft.to_check(), draft.lang).description}")
    except UserError as error:
        return problem(str(error))
