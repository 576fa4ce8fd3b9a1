"""Export of a report or a comparison as Markdown, HTML, CSV, JSON or SVG."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import resources
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path

from reflectlab.core.errors import UserError
from reflectlab.core.outputs import write_output
from reflectlab.core.spreadsheet import BYTE_ORDER_MARK, as_text
from reflectlab.core.steps import Arm, ArmResult
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import current_language, in_english, tr
from reflectlab.reports.arms.comparison import Comparison
from reflectlab.reports.arms.comparison_content import (
    comparison_notices,
    comparison_page,
    comparison_picture,
)
from reflectlab.reports.arms.comparison_json import comparison_json
from reflectlab.reports.arms.content import picture_of
from reflectlab.reports.arms.notes import notices
from reflectlab.reports.arms.report import Report
from reflectlab.reports.judges.as_json import Cells
from reflectlab.reports.kinds import AnyReport, json_of, page_of, rows_of
from reflectlab.reports.render.cost_svg import chart_svg
from reflectlab.reports.render.layout import Layout
from reflectlab.reports.render.page import (
    Block,
    Blocks,
    CostChart,
    Note,
    Page,
    Quote,
    Table,
    part_names,
)
from reflectlab.reports.render.scatter import x_axis_name
from reflectlab.reports.replies import Replies
from reflectlab.runs.authorship import arm_label, is_given, written_by
from reflectlab.runs.log.records import Header
from reflectlab.tasks.task import Task
from reflectlab.tasks.transcript import transcript

# Whatever can open markup, a link or a formula in the middle of a line, or end a cell.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#$@]|:(?=\S)|(?<=www)\.", re.IGNORECASE)
# A bar, a whisker or an axis that is made of characters, which must all be of one width.
_DRAWN = re.compile("[█●]|··|   ")
_PLOTS_WIDTH = 80
_COLUMNS = (
    *("task", "group", "arm", "repeat", "outcome", "answer", "expected", "first_outcome"),
    *("change", "verdict", "critic", "rounds", "calls", "tokens_in", "tokens_out"),
    *("tokens_estimated", "seconds", "detail", "first_answer_by", "answer_by"),
    *("overruled", "score"),
)
_ROWS_AT_ONCE = 200
Subject = AnyReport | Comparison


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _page(subject: Subject) -> Page:
    return comparison_page(subject) if isinstance(subject, Comparison) else page_of(subject)


def _sections(
    page: Page, subject: Subject, replies: Replies | None
) -> Iterator[tuple[str, Iterable[Block]]]:
    yield from ((section.title, section.blocks) for section in page.sections)
    if replies and isinstance(subject, Report):
        yield tr("Prompts and replies"), _quoted_replies(subject, replies)


def _quoted_replies(report: Report, replies: Replies) -> Blocks:
    def quote(heading: str, text: str) -> Quote:
        return Quote(heading, escape_controls(text).split("\n"))

    for id, results in groupby(report.results(), key=attrgetter("task")):
        task = report.tasks[id]
        yield quote(tr("Task {id}", id=one_line(id)), transcript(task))
        for result in results:
            texts, name = replies(result), arm_label(result.arm, is_given(task))
            if report.header.plan.repeat > 1:
                name = tr("{arm}, repeat {number}", arm=name, number=result.sample + 1)
            if review := texts["review"]:
                yield quote(tr("{arm}: the review", arm=name), review)
            yield quote(f"{name}: {part_names()[result.grade.outcome]}", texts["reply"] or "")


def _markdown(subject: Subject, replies: Replies | None) -> Iterator[str]:
    page = _page(subject)
    yield f"# {_escape(page.title)}\n\n{_escape(page.subtitle)}\n"
    yield from (f"\n> **{tr('Note:')}** {_escape(note.text)}\n" for note in page.notices)
    for title, blocks in _sections(page, subject, replies):
        yield f"\n## {_escape(title)}\n"
        yield from (f"\n{_markdown_block(block)}\n" for block in blocks)


def _markdown_block(block: Block) -> str:
    if isinstance(block, Note):
        return _escape(block.text)
    if isinstance(block, Table):
        return "\n".join(_pipes(block.flat()))
    if isinstance(block, Quote):
        return f"{_escape(block.heading)}\n\n{_verbatim(block.lines)}"
    return _verbatim("".join(text for text, _ in it) for it in Layout(_PLOTS_WIDTH).block(block))


def _verbatim(lines: Iterable[str]) -> str:
    """The fence is longer than any that the text could close it with."""
    text = "\n".join(line.rstrip() for line in lines).strip("\n")
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"


def _pipes(table: Table) -> Iterator[str]:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(_escape, cells))} |"

    yield line(table.headings)
    yield "|" + "---|" * table.labels + "--:|" * (len(table.headings) - table.labels)
    yield from (line(row.cells) for row in table.rows)


def _html(subject: Subject, replies: Replies | None) -> Iterator[str]:
    from jinja2 import Environment, StrictUndefined

    template = resources.files(__package__) / "render" / "report.html.jinja"
    jinja = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    yield from jinja.from_string(template.read_text(encoding="utf-8")).generate(
        page=(page := _page(subject)),
        sections=_sections(page, subject, replies),
        chart_svg=chart_svg,
        is_drawn=_DRAWN.search,
        language=current_language().replace("_", "-"),
        part_names=part_names(),
        x_axis=x_axis_name(),
        describe_plot=lambda plot: tr("{title}, against the check", title=plot.title),
        footer=_footer(
            subject.runs[-1].header if isinstance(subject, Comparison) else subject.header
        ),
    )
    yield "\n"


def _svg(subject: Subject, replies: Replies | None) -> Iterator[str]:
    if isinstance(subject, Comparison):
        runs, blocks = subject.runs, list(comparison_picture(subject))
        warnings = comparison_notices(subject)
    elif isinstance(subject, Report):
        runs, blocks, warnings = (subject,), list(picture_of(subject)), notices(subject)
    else:
        raise UserError(
            tr("A run of `judge` or `optimize` has no such picture. Export it as html.")
        )
    if not (blocks and isinstance(chart := blocks.pop(), CostChart)):
        raise UserError(
            tr("There is nothing to draw, as no answer was scored. Resume the run.")
            if isinstance(subject, Report) or subject.shared
            else warnings[0].text
        )
    titles = ", ".join(dict.fromkeys(one_line(run.header.shown_title, 60) for run in runs))
    title = tr("{tasks}: right answers against tokens", tasks=titles)
    # One point has nothing to be set against.
    sentences = [it for it in blocks if isinstance(it, Note)] if chart.points[1:] else []
    yield chart_svg(replace(chart, notes=[*chart.notes, *warnings]), title, sentences) + "\n"


def _footer(header: Header) -> list[str]:
    return [
        tr("Run with reflectlab {version}.", version=header.version),
        tr("Whiskers are 95% Wilson intervals, and p is from an exact two-sided sign test.")
        if header.is_judged
        else tr(
            "Whiskers are 95% Wilson intervals, and p is from an exact two-sided McNemar test."
        ),
        tr("A result that was down is in no score."),
    ]


def _csv(subject: Subject, replies: Replies | None) -> Iterator[str]:
    if isinstance(subject, Comparison):
        raise UserError(tr("A CSV file holds one run. Export each by itself."))
    yield BYTE_ORDER_MARK
    rows = _rows(subject, replies) if isinstance(subject, Report) else rows_of(subject)
    while True:
        text = io.StringIO()
        # Not across a yield, where the caller's own messages would be in English too.
        with in_english():
            csv.writer(text, lineterminator="\n").writerows(
                [as_text(escape_controls(it)) if isinstance(it, str) else it for it in cells]
                for cells in islice(rows, _ROWS_AT_ONCE)
            )
        if not text.tell():
            return
        yield text.getvalue()


def _rows(report: Report, replies: Replies | None) -> Iterator[Cells]:
    yield (*_COLUMNS, *(("prompt", "reply", "review") if replies else ()))
    for result in report.results():
        task = report.tasks[result.task]
        texts = (transcript(task), *replies(result).values()) if replies else ()
        yield (*_cells(result, task), report.overruled(result), result.grade.score, *texts)


def _cells(result: ArmResult, task: Task) -> Cells:
    grade, usage = result.grade, result.usage
    change = None if result.arm == Arm.NONE else result.change
    return (
        *(task.id, task.group, result.arm, result.sample + 1, grade.outcome, grade.answer),
        *(task.check.value, result.first, change, result.verdict, result.critic_grade),
        *(result.rounds, result.calls),
        *(
            (usage.tokens_in, usage.tokens_out, str(usage.estimated).lower())
            if usage
            else [None] * 3
        ),
        *(result.seconds, grade.detail),
        *written_by(result, task).values(),
    )


def _json(subject: Subject, replies: Replies | None) -> Iterator[str]:
    whole = comparison_json(subject) if isinstance(subject, Comparison) else json_of(subject)
    if not (replies and isinstance(subject, Report)):
        yield json.dumps(whole) + "\n"
        return
    rows = zip(whole.pop("results"), subject.results(), strict=True)
    yield json.dumps(whole).removesuffix("}") + ', "results": ['
    for place, (row, result) in enumerate(rows):
        texts = {"prompt": transcript(subject.tasks[result.task]), **replies(result)}
        yield ", " * bool(place) + json.dumps(row | texts)
    yield "]}\n"


_RENDERERS: dict[str, Callable[[Subject, Replies | None], Iterator[str]]] = {
    "md": _markdown,
    "html": _html,
    "csv": _csv,
    "json": _json,
    "svg": _svg,
}
FORMATS = tuple(_RENDERERS)
"""Each is also its file's extension."""


def checked_format(format: str) -> str:
    if format not in _RENDERERS:
        raise UserError(
            tr(
                "Unknown format “{format}”. Use one of: {known}.",
                format=one_line(format, 40),
                known=", ".join(FORMATS),
            )
        )
    return format


def pieces(subject: Subject, format: str, replies: Replies | None = None) -> Iterator[str]:
    """The replies of a long run are too much to hold at once."""
    return _RENDERERS[checked_format(format)](subject, replies)


def export_report(
    path: Path,
    subject: Subject,
    format: str,
    *,
    force: bool = False,
    replies: Replies | None = None,
) -> None:
    encoded = (it.encode("utf-8", "replace") for it in pieces(subject, format, replies))
    write_output(path, encoded if replies else b"".join(encoded), "report", force=force)
