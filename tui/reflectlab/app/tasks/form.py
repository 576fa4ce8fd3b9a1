"""The form: a task's fields, with what the checker makes of the expected value."""

import asyncio

from textual import events, on, work
from textual.app import ComposeResult
from textual.containers import Horizontal, HorizontalGroup, Vertical, VerticalGroup
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Label, Select, Static, TextArea
from textual.widgets._select import SelectCurrent
from textual.widgets.text_area import Edit, EditResult

from reflectlab.app.keys import working_key
from reflectlab.app.tasks.details import (
    AgentFields,
    CodeBox,
    FactFields,
    FileList,
    ItemsBox,
    as_typed,
)
from reflectlab.app.widgets.inputs import (
    LanguageChoice,
    LineInput,
    Menu,
    TextBox,
    good,
    hint,
    problem,
)
from reflectlab.checks.expected import likely_kind, understand
from reflectlab.checks.kinds.kind import CheckKind, Extra
from reflectlab.checks.kinds.lists import ALSO
from reflectlab.checks.kinds.table import EFFECT_KINDS, EXTRAS, KINDS, find_kind
from reflectlab.checks.spec import Check
from reflectlab.core.errors import UserError
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import tr, tr_plural
from reflectlab.tasks.draft import CHOICE, Draft, WorkFile, inferred_kind
from reflectlab.tasks.option_lines import LETTERS, split_options
from reflectlab.tasks.summary import typed_extras
from reflectlab.tasks.task import Task


class PromptBox(TextBox):
    class TaskPasted(Message):
        def __init__(self, task: Task) -> None:
            super().__init__()
            self.task = task

    def __init__(self, text: str) -> None:
        placeholder = tr(
            "The question for the model. For one about dates, press {key}.\n"
            "Or paste a line of TAREFAS.",
            key=working_key("ctrl+g"),
        )
        super().__init__(text, title=tr("Prompt"), placeholder=placeholder, id="prompt")

    def edit(self, edit: Edit) -> EditResult:
        if len(edit.text) > 1 and (task := self._task_in(edit.text)):
            edit = Edit(task.prompt, (0, 0), self.document.end, maintain_selection_offset=False)
            self.post_message(self.TaskPasted(task))
        return super().edit(edit)

    def _task_in(self, pasted: str) -> Task | None:
        from reflectlab.tasks.files.tarefas.entries import pasted_task

        try:
            return pasted_task(pasted.replace("\r\n", "\n").replace("\r", "\n"))
        except UserError as error:
            title = "! " + tr("Pasted as text, not as a task")
            self.notify(str(error), title=title, severity="warning")
            return None


class KeyInput(LineInput):
    """Textual would keep only the first line of what is pasted, such as JSON or tests."""

    class LinesPasted(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def on_paste(self, event: events.Paste) -> None:
        if len(lines := event.text.strip().splitlines()) > 1:
            event.prevent_default().stop()
            self.post_message(self.LinesPasted("\n".join(lines)))


class KindMenu(Menu[str]):
    def __init__(self, kind: str) -> None:
        super().__init__([(tr("automatic"), ""), *((it, it) for it in KINDS)], kind, id="kind")

    def show_inferred(self, kind: str | None) -> None:
        if not self.chosen:
            label = tr("{kind} (detected)", kind=kind) if kind else tr("automatic")
            self.query_one(SelectCurrent).update(label)

    def on_key(self, event: events.Key) -> None:
        """People tab out of the prompt and type the answer, whose digits would switch screens."""
        if not self.expanded and event.is_printable and event.character not in (" ", "?"):
            event.stop()
            field = self.query_ancestor(TaskForm).expected
            if field in self.screen.focus_chain:
                self.screen.set_focus(field)
                field.post_message(events.Key(event.key, event.character))


class TaskForm(Vertical):
    class Changed(Message):
        """A field changed; `draft` has them all."""

    def __init__(self, draft: Draft, *, infer_kind: bool) -> None:
        super().__init__()
        self._opened = draft
        self._wants_agent = _is_agent(draft)
        self.prompt = PromptBox(draft.prompt)
        self.options = ItemsBox[str](
            draft.options,
            str,
            title=tr("Options"),
            placeholder=tr("One a line, unless the prompt lists them. They get their letters."),
            id="options",
        )
        self.kind = KindMenu("" if infer_kind else draft.kind)
        key = as_typed(draft.expected, draft.language)
        self._is_code = find_kind(draft.kind).key_is_code
        self._line = KeyInput("" if self._is_code else key, id="expected")
        # In a copied task it is retyped, and typing after the old value would make a wrong key.
        self._line.select_on_focus = True
        self._tests = CodeBox(
            key if self._is_code else "",
            title=tr("Visible tests"),
            placeholder=tr("Tests whose failures go back to the model:\nassert add(2, 3) == 5"),
            id="tests",
        )
        self.extras = {
            name: _extra_field(extra, draft.extras.get(name, ""))
            for name, extra in sorted(EXTRAS.items(), key=lambda it: it[1] is not ALSO)
            if not extra.lists_facts
        }
        self._unneeded = {it.name for it in EXTRAS.values() if it.comes_with_key} - {*draft.extras}
        self._extra_rows = {
            name: HorizontalGroup(Label(tr(EXTRAS[name].label)), field, classes="extra")
            for name, field in self.extras.items()
            if isinstance(field, LineInput)
        }
        self.system = TextBox(
            draft.system, title="", placeholder=tr("Optional: a system prompt"), id="system"
        )
        self.lang = LanguageChoice(draft.lang, tr("automatic"))
        self.group = LineInput(draft.group, id="group")
        self.agent, self.listed = AgentFields(draft), FactFields(draft)
        self._understood = Static(id="understood")

    def compose(self) -> ComposeResult:
        yield Horizontal(self.prompt, self.options, id="question")
        with VerticalGroup(id="check") as panel:
            panel.border_title = tr("Check")
            with HorizontalGroup():
                yield from (Label(tr("Kind")), self.kind)
                yield HorizontalGroup(Label(tr("Expected")), self._line, id="one-value")
            rows = [(EXTRAS[name].comes_with_key, row) for name, row in self._extra_rows.items()]
            yield from (row for is_apart, row in rows if is_apart)
            yield HorizontalGroup(*(row for is_apart, row in rows if not is_apart))
            yield HorizontalGroup(Label(tr("Language")), self.lang, Label(tr("Group")), self.group)
            yield HorizontalGroup(Label(tr("System")), self.system)
            yield self._understood
        boxes = [field for field in self.extras.values() if isinstance(field, CodeBox)]
        yield Horizontal(self._tests, *boxes, id="code")
        yield self.listed
        yield self.agent

    @property
    def expected(self) -> LineInput | CodeBox:
        """The field that holds the key."""
        return self._tests if self._is_code else self._line

    @property
    def check_kind(self) -> CheckKind:
        """The one that was chosen, or else the one that the key looks like."""
        if self.kind.chosen:
            return find_kind(self.kind.chosen)
        if not (self.expected.typed.strip() or self.options.items):
            return find_kind(self._opened.kind)
        return find_kind(inferred_kind(self.prompt.typed, self.expected.typed, self.options.items))

    @property
    def draft(self) -> Draft:
        kind, expected, opened = self.check_kind.name, self.expected.typed, self._opened
        # A saved 1.234 must not be read afresh, as a thousand and more, in another language.
        untouched = (kind, expected) == (opened.kind, as_typed(opened.expected, opened.language))
        files, memories = self._belongings()
        return Draft(
            prompt=self.prompt.typed,
            kind=kind,
            expected=opened.expected if untouched else expected,
            lang=self.lang.code,
            saved_lang=opened.saved_lang,
            usual_lang=opened.usual_lang,
            # A key that is typed afresh is read in the language of its prompt.
            overruled=opened.overruled if untouched else None,
            group=self.group.typed,
            extras={name: field.typed for name, field in self.extras.items() if field.typed},
            options=self.options.items,
            system=self.system.typed,
            facts=self.listed.facts.items,
            decoys=self.listed.decoys.items,
            files=files,
            memories=memories,
        )

    @property
    def is_agent(self) -> bool:
        return self._wants_agent or self.kind.chosen in EFFECT_KINDS

    def _belongings(self) -> tuple[tuple[WorkFile, ...] | None, tuple[str, ...] | None]:
        """Empty and absent stay as they were opened, but an agent task must show that it is one."""
        if not self.is_agent:
            return None, None
        files = tuple(self.agent.files.files) or (None if self._opened.files is None else ())
        memories = self.agent.memories.items or (None if self._opened.memories is None else ())
        unmarked = files is None and memories is None and self.kind.chosen not in EFFECT_KINDS
        return () if unmarked else files, memories

    def switch_agent(self) -> None:
        """The files and memories stay in the form, so that switching back brings them back."""
        self._wants_agent = not self._wants_agent
        self._check_changed()
        if self._wants_agent:
            self.screen.set_focus(self.agent.files)
        elif self.agent.has_focus_within:
            self.screen.set_focus(self.prompt)

    def focus_field(self, field: str) -> None:
        if field != "expected":
            self.query(f"#{field}").focus()
        else:
            (self.listed.facts if self.check_kind.lists_facts else self.expected).focus()

    def set_check(self, check: Check) -> None:
        self.kind.value, self._is_code = check.kind, find_kind(check.kind).key_is_code
        self.expected.value = str(check.value)
        typed = typed_extras(check)
        for name, field in self.extras.items():
            field.value = typed.get(name, "")

    def set_prompt(self, prompt: str, group: str) -> None:
        """Replace the prompt in a way that ctrl+z undoes, and fill in the group if it is empty."""
        self.prompt.replace(prompt, (0, 0), self.prompt.document.end)
        self.group.value = self.group.value or group

    def on_mount(self) -> None:
        self.prompt.move_cursor(self.prompt.document.end)
        self._check_changed()

    @on(PromptBox.TaskPasted)
    def _take_pasted(self, event: PromptBox.TaskPasted) -> None:
        self._opened, self._wants_agent = Draft.of(event.task), True
        self.set_check(event.task.check)
        self.lang.value = event.task.lang
        self.agent.files.fill(self._opened.files or ())
        self.agent.memories.fill(event.task.memories or ())
        self._check_changed()

    @on(FileList.Changed)
    @on(TextArea.Changed, "#memories")
    def _belongings_changed(self) -> None:
        # They were perhaps written for a `file` check, and must outlive a change of kind.
        self._wants_agent = True
        self._changed()

    @on(Input.Submitted, "#expected")
    def _key_entered(self, event: Input.Submitted) -> None:
        """Enter leads on to what the key has called for: more tests, or the options."""
        if self.check_kind.key_is_code:
            event.stop()
            self._move_key(to_box=True)
            self._tests.insert("\n")
            self.screen.set_focus(self._tests)
        elif self.has_class("-options") and not self.options.items:
            event.stop()
            self.screen.set_focus(self.options)

    @on(KeyInput.LinesPasted)
    def _take_lines(self, event: KeyInput.LinesPasted) -> None:
        if find_kind(self.kind.chosen or inferred_kind("", event.text)).key_is_code:
            self._move_key(to_box=True)
            self._tests.value = event.text
            self.screen.set_focus(self._tests)
        else:
            self._line.value = " ".join(line.strip() for line in event.text.splitlines())

    def on_descendant_blur(self, event: events.DescendantBlur) -> None:
        if event.widget in (self._line, self._tests):
            self._check_changed()

    def _move_key(self, *, to_box: bool) -> None:
        if to_box != self._is_code:
            typed = self.expected.typed
            self._is_code = to_box
            if to_box:
                self._tests.value = typed.replace("␊", "\n")
            else:
                self._line.value = escape_controls(typed).replace("\n", "␊")
        self.set_class(to_box, "-code")

    @on(Input.Changed, "#group")
    @on(TextArea.Changed, "#system")
    def _changed(self) -> None:
        self.post_message(self.Changed())

    @on(Select.Changed)
    @on(Input.Changed, "#expected, .extra LineInput")
    @on(TextArea.Changed, "#prompt, #options, #facts, #decoys, CodeBox")
    def _check_changed(self) -> None:
        kind, key = self.check_kind, self.expected.typed
        inferring = not self.kind.chosen
        # The field in which the key is being typed stays, whatever the key turns out to be.
        keeps_field = inferring and self.screen.focused is self.expected
        self._move_key(to_box=self._is_code if keeps_field else kind.key_is_code)
        self.kind.show_inferred(kind.name if key.strip() or self.options.items else None)
        self._line.placeholder = (
            tr("such as 51, Paris or 14:30")
            if inferring
            else tr("such as {example}", example=kind.example)
        )
        self.group.placeholder = (
            tr("Optional: training or unseen") if kind.lists_facts else tr("Optional: for reports")
        )
        for name, row in self._extra_rows.items():
            row.display = EXTRAS[name] in kind.extras and name not in self._unneeded
        self._extra_rows[ALSO.name].set_class(len(kind.extras) > 1, "-beside")
        may_be_choice = inferring and (
            likely_kind(key)[0] == CHOICE or self.screen.focused is self.options
        )
        self.set_class(kind.name == CHOICE or may_be_choice, "-options")
        self.set_class(kind.lists_facts, "-facts")
        self.set_class(self.is_agent, "-agent")
        draft = self.draft
        self.lang.show_unchosen(_language_note(draft))
        self._explain(draft)
        self._changed()

    @work(exclusive=True)
    async def _explain(self, draft: Draft) -> None:
        self._understood.update(await asyncio.to_thread(_explanation, draft))


def _extra_field(extra: Extra, typed: str) -> LineInput | CodeBox:
    placeholder = tr(extra.placeholder)
    if any(kind.key_is_code and extra in kind.extras for kind in KINDS.values()):
        return CodeBox(typed, title=tr(extra.label), placeholder=placeholder, id=extra.name)
    return LineInput(typed, placeholder=placeholder, id=extra.name)


def _is_agent(draft: Draft) -> bool:
    return draft.files is not None or draft.memories is not None or draft.kind in EFFECT_KINDS


def _language_note(draft: Draft) -> str:
    """What the menu says when no language is chosen in it."""
    if draft.shown_language:
        return tr("{language} (detected)", language=LANGUAGES[draft.shown_language])
    if draft.saved_lang:
        return tr("{language} (as saved)", language=LANGUAGES[draft.saved_lang])
    return tr("{language} (default)", language=LANGUAGES[draft.usual_lang])


def _explanation(draft: Draft) -> Content:
    """It may load the checker's word lists, so call it off the screen's thread."""
    if draft.expects_nothing:
        return hint(tr(find_kind(draft.kind).right_when))
    try:
        check = draft.to_check()
        options = dict(zip(LETTERS, split_options(draft.whole_prompt)[1], strict=False))
        parts = [
            understand(check, draft.language).description,
            one_line(options.get(str(check.value), ""), 40) if check.kind == CHOICE else "",
            ", ".join(f"{fact.kind} {fact.value}" for fact in check.facts),
            tr_plural("{n:,} decoy", "{n:,} decoys", len(check.decoys)) if check.decoys else "",
        ]
    except UserError as error:
        return problem(str(error))
    return good(tr("Understood as: {meaning}", meaning=" · ".join(filter(None, parts))))
