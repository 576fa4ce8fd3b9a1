"""Summaries of a handout, and of what opening it does."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reflectlab.core.handout_folders import handouts_dir
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.prompts import override_path, read_overrides
from reflectlab.core.text import first_few
from reflectlab.core.translation import tr, tr_plural
from reflectlab.handouts.contents import Handout, templates_in
from reflectlab.handouts.installing import Installation
from reflectlab.handouts.members import FOLDERS, Folder, languages_of, stem_of, within
from reflectlab.handouts.privacy import addresses_in
from reflectlab.tasks.prompts.instructions import INSTRUCTIONS
from reflectlab.tasks.prompts.rubrics import RUBRICS


def some(names: Sequence[str], shown: int = 4) -> str:
    return first_few(names, shown, longest=80)


def contents(handout: Handout) -> list[str]:
    lines = [f"{_tasks(len(ids))}: {some(ids)}"] if (ids := [it.id for it in handout.tasks]) else []
    for folder in FOLDERS:
        lines += _folder_lines(handout, folder)
    if (server := handout.server) and server.model:
        lines.append(tr("a server: {url}, model {model}", url=server.url, model=server.model))
    elif server:
        lines.append(tr("a server: {url}", url=server.url))
    if handout.learner and handout.progress:
        finished = len(handout.progress.finished)
        lines.append(
            tr_plural(
                "the progress of {name}: {n:,} lesson finished",
                "the progress of {name}: {n:,} lessons finished",
                finished,
                name=handout.learner,
            )
        )
    return [f"  {line}" for line in lines]


def what_recordings_show(handout: Handout) -> str:
    """For the teacher to know before handing it out. Empty if it has none."""
    if not (logs := [handout.files[name] for name in within("recordings", handout.files)]):
        return ""
    if urls := ", ".join(dict.fromkeys(url for log in logs for url in addresses_in(log))):
        return tr(
            "A recording shows every prompt, reply and checker's message of its run, and "
            "where it ran: {urls}.",
            urls=urls,
        )
    return tr("A recording shows every prompt, reply and checker's message of its run.")


def _tasks(n: int) -> str:
    return tr_plural("{n:,} task", "{n:,} tasks", n)


def _files(n: int) -> str:
    return tr_plural("{n:,} file", "{n:,} files", n)


def _counted(folder: Folder, n: int) -> str:
    return {
        "prompts": tr_plural("{n:,} prompt template", "{n:,} prompt templates", n),
        "instructions": tr_plural("{n:,} saved prompt", "{n:,} saved prompts", n),
        "rubrics": tr_plural("{n:,} rubric", "{n:,} rubrics", n),
        "lessons": tr_plural("{n:,} lesson", "{n:,} lessons", n),
        "recordings": tr_plural("{n:,} recording", "{n:,} recordings", n),
    }[folder]


def _folder_lines(handout: Handout, folder: Folder) -> Iterator[str]:
    names = within(folder, handout.files)
    if folder == "prompts":
        for name in names:
            templates = list(templates_in(name, handout.files[name]))
            yield f"{_counted(folder, len(templates))} ({stem_of(name)}): {some(templates)}"
    elif names:
        yield f"{_counted(folder, len(names))}: {some([stem_of(it) for it in names])}"


def outcome(planned: Installation, *, done: bool) -> str:
    tasks, files = planned.tasks, planned.files
    parts = []
    for label, of_tasks, of_files in (
        (tr("Added") if done else tr("Would add"), tasks.added, files.added),
        (tr("Updated") if done else tr("Would update"), tasks.updated, files.updated),
        (tr("Removed") if done else tr("Would remove"), tasks.dropped, files.dropped),
    ):
        counts = [say(len(it)) for it, say in ((of_tasks, _tasks), (of_files, _files)) if it]
        if counts:
            parts.append(f"{label}: {', '.join(counts)}.")
    return " ".join(parts) or tr("Nothing needs to change.")


def clashes(planned: Installation) -> Iterator[str]:
    if beside := planned.tasks.beside | planned.files.beside:
        names = some([tr("{old} as {new}", old=old, new=new) for old, new in beside.items()])
        yield tr(
            "You have others of the same name, so both are kept. The handout's are: {names}.",
            names=names,
        )
    if kept := planned.tasks.kept + planned.files.kept:
        yield tr("You have edited these, so yours stay: {names}.", names=some(kept))


def prompt_changes(planned: Installation) -> Iterator[str]:
    """What the learner's runs will be told differently. Ask before anything is installed."""
    for name in within("prompts", planned.files.written):
        yield from _template_changes(name, planned.handout.files[name])
    for place in planned.files.dropped:
        if Path(place).parent.name == "prompts":
            language = LANGUAGES[languages_of(f"prompts/{Path(place).name}")[0]]
            yield tr(
                "Your runs in {language} no longer use this handout's prompt templates.",
                language=language,
            )
    yield from _library_changes(planned)


def _template_changes(name: str, content: bytes) -> Iterator[str]:
    (lang,), given = languages_of(name), templates_in(name, content)
    path = override_path(lang)
    own = read_overrides(path, lang)
    if used := [it for it in given if it not in own]:
        yield tr(
            "This changes the prompts that your runs in {language} use: {names}.",
            language=LANGUAGES[lang],
            names=some(used, 99),
        )
    if beaten := [it for it in given if own.get(it, given[it]) != given[it]]:
        yield tr(
            "Your own {names} in {path} still comes before the handout's.",
            names=some(beaten, 99),
            path=path,
        )


def _library_changes(planned: Installation) -> Iterator[str]:
    home = handouts_dir() / planned.name
    for library in (INSTRUCTIONS, RUBRICS):
        now = {lang: library.files(lang) for lang in LANGUAGES}
        for name in planned.files.written:
            if not name.startswith(f"{library.folder}/"):
                continue
            short, content = stem_of(name).split(".")[0].lower(), planned.handout.files[name]
            found = {now[lang].get(short) for lang in languages_of(name)}
            others = {it for it in found if it and home not in it.parents}
            differing = {it.parent for it in others if it.read_bytes() != content}
            if library.own in differing:
                yield tr(library.wording.own_comes_first, name=short)
            if differing - {library.own}:
                yield tr(library.wording.changed_by_handout, name=short)
            for path in sorted(others):
                if path.parent in differing and handouts_dir() in path.parents:
                    yield tr(
                        "To use the other handout's {name}, give its path: {path}",
                        name=short,
                        path=path,
                    )


def next_steps(planned: Installation) -> list[tuple[str, str]]:
    """Commands to try, and what each does."""
    handout = planned.handout
    steps = []
    if recorded := within("recordings", handout.files):
        steps.append((f"reflectlab --replay {stem_of(recorded[0])}", tr("watch a recording")))
    if handout.tasks:
        steps.append(("reflectlab mine", tr("open the tasks, which follow your own")))
    if within("lessons", handout.files):
        steps.append(("reflectlab", tr("start the app, and press 5 for the lessons")))
    return steps or [("reflectlab", tr("start the app"))]
