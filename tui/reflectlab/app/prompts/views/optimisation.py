"""The views of an optimisation: the unseen scores, and where each candidate came from."""

from collections.abc import Iterator
from functools import partial

from rich.cells import set_cell_size
from textual.content import Content

from reflectlab.app.prompts.listing import (
    BOARD,
    CASES,
    FINDING,
    PARTS,
    Detail,
    Listing,
    Picture,
    View,
    Views,
)
from reflectlab.app.prompts.views.replies import against_the_check, quoted, replies
from reflectlab.app.widgets.badges import BAD, DOUBTFUL, GOOD, MUTED
from reflectlab.app.widgets.pane.line import Line, our_line
from reflectlab.app.widgets.pane.pane import hint_line
from reflectlab.core.translation import tr, tr_number, tr_plural
from reflectlab.patterns.optimise.trials import CHECK, FEW_SHOT, Trial
from reflectlab.reports.figures import figure, named
from reflectlab.reports.optimise.content import STAR, fault_text, reward_text
from reflectlab.reports.optimise.facts_check import Wrapped
from reflectlab.reports.optimise.headline import few_shot_gain, headline
from reflectlab.reports.optimise.lineage import Candidate, own_words
from reflectlab.reports.optimise.report import OptimiseReport
from reflectlab.reports.render.page import Blocks, Interval, Note, Row, Table
from reflectlab.tasks.prompts.examples import TRAINING, UNSEEN
from reflectlab.tasks.prompts.instructions import BASE

_NAME, _BAR, _SCORE = 11, 8, 14
# Signs as well as looks, for a terminal that has neither colour nor a line through the words.
_EDITS = {
    "same": ("{}", ""),
    "added": ("[+{}]", f"bold {GOOD}"),
    "removed": ("[−{}]", f"strike {BAD}"),
}
_FATES = {"chosen": f"bold {GOOD}", "running": "$text-primary"}


def optimisation_views(report: OptimiseReport) -> Views:
    others = {
        PARTS: View(tr("Candidates"), _candidates(report)),
        BOARD: View(tr("Leaderboard"), _board(report)),
    }
    if report.judges and report.goal == CHECK:
        others[CASES] = against_the_check(report)
    unseen = len(report.examples[UNSEEN])
    title = tr_plural("On {n:,} unseen example", "On {n:,} unseen examples", unseen)
    picture = Picture(title, list(_unseen(report)))
    return Views(headline(report), picture, others, PARTS, FINDING if report.finished else PARTS)


def replies_of(report: OptimiseReport, prompt: str) -> Listing[Trial]:
    title = tr("Replies of {prompt}", prompt=prompt)
    return replies(report, title, report.overall(prompt).trials)


def _unseen(report: OptimiseReport) -> Blocks:
    rows = []
    for name in dict.fromkeys((BASE, report.best, *report.winners.values(), FEW_SHOT)):
        if name and (mean := (own := report.score_of(name, UNSEEN)).mean()) is not None:
            by = ", ".join(named(by) for by, it in report.winners.items() if it == name)
            bar = Interval(*map(own.along_bar, (mean, *own.interval)))
            rows.append(
                Row([f"{name} {STAR}" if name == report.best else name, by, figure(mean)], bar)
            )
    if not rows:
        yield Note(tr("These are kept from the search. Their scores appear once it has chosen."))
        return
    yield Table([tr("prompt"), tr("chosen by"), tr("score")], rows, labels=2)
    yield from (gains := list(few_shot_gain(report)))
    yield Note(tr("● is the score, and [ ] the range that it is likely in (95% CI)."))
    if gains or report.best != BASE:
        yield Note(tr("p is how often luck alone would set two equal prompts so far apart."))


def _candidates(report: OptimiseReport) -> Listing[Candidate]:
    heading = (
        set_cell_size(tr("prompt"), _NAME)
        + set_cell_size(tr("parent"), _NAME)
        + set_cell_size(tr("score in training"), _BAR + _SCORE)
        + tr("fate")
    )
    return Listing(
        tr("Candidates"),
        heading,
        report.candidates,
        partial(_candidate_row, report, report.leader),
        lambda it: Detail(it.name, [*_changed(it), *_record(report, it.name)]),
        tr("Each prompt that is tried will appear here."),
        prompt=lambda it: it.name,
        first=next((at for at, it in enumerate(report.candidates) if it.state == "chosen"), 0),
    )


def _candidate_row(report: OptimiseReport, leader: str | None, own: Candidate) -> Content:
    mean, dropped = own.training.mean(), own.state == "dropped"
    done, whole = len(own.training.trials), len(report.examples[TRAINING])
    full = round(_BAR * own.training.along_bar(mean)) if mean is not None else 0
    so_far = f" {tr_number(done)}/{tr_number(whole)}" if 0 < done < whole else ""
    mark = {"chosen": f"{STAR} ", "dropped": "✗ "}.get(own.state, "")
    standing = own.standing
    if own.state == "complete" and not report.trained:
        standing = tr("best so far") if own.name == leader else tr("not the best")
    return Content.assemble(
        (set_cell_size(own.name, _NAME), MUTED if dropped else ""),
        (set_cell_size(own.parent or "", _NAME), MUTED),
        ("━" * full, MUTED if dropped else "$primary"),
        ("┄" * (_BAR - full), "$foreground 25%"),
        (set_cell_size(f" {figure(mean)}{so_far}", _SCORE), MUTED if dropped else ""),
        (mark + standing, _FATES.get(own.state, MUTED)),
    )


def _changed(own: Candidate) -> Iterator[Line]:
    if not own.changes:
        being_written = own.parent and own.state == "running"
        yield from (
            [hint_line(tr("It is being written."))]
            if being_written
            else _words(own.text, own.parent)
        )
        return
    said = tr(
        "Words added to {parent}: {added:,}. Removed: {removed:,}.",
        parent=own.parent,
        added=own.words("added"),
        removed=own.words("removed"),
    )
    yield our_line((said, MUTED))
    yield our_line(
        *(
            part
            for it in own.changes
            for part in ((_EDITS[it.what][0].format(it.words), _EDITS[it.what][1]), " ")
        )
    )


def _words(text: str, parent: str | None = None) -> Iterator[Line]:
    if text:
        yield from quoted(text)
    else:
        yield hint_line(
            tr("(empty)") if parent else tr("The task's own words, with no instruction.")
        )


def _board(report: OptimiseReport) -> Listing[str]:
    """`Leaderboard` draws its rows."""
    return Listing(
        tr("Leaderboard"),
        "",
        list(report.texts),
        Content,
        lambda name: Detail(name, [*_record(report, name), *_words(own_words(report.texts[name]))]),
        "",
        prompt=lambda name: name,
    )


def _record(report: OptimiseReport, name: str) -> Iterator[Line]:
    if (own := report.overall(name)).trials:
        of = tr_plural("Of {n:,} reply:", "Of {n:,} replies:", len(own.trials))
        faults = (
            f"{fault_text(it)} ({tr_number(times)})" for it, times in own.faults.most_common()
        )
        passed = tr("{count:,} passed", count=sum(it.passed for it in own.trials))
        if report.goal == CHECK:
            yield our_line((f"{of} ", MUTED), " · ".join((passed, *faults)))
    if down := sum(report.score_of(name, split).down for split in report.examples):
        text = tr_plural(
            "{n:,} reply down, and in no score.", "{n:,} replies down, and in no score.", down
        )
        yield our_line((text, DOUBTFUL))
    for by, doubt in report.doubts.items():
        if report.winners[by] == name:
            yield our_line((doubt, DOUBTFUL))
    if report.wrapper and (unseen := report.score_of(name, UNSEEN)).trials:
        yield our_line((tr("Wrapper, on unseen:") + " ", MUTED), Wrapped(unseen).summary)
    for reward in (it for it in report.rewards if it.prompt == name):
        yield our_line((reward_text(report, reward), BAD), gutter=(("! ", BAD),))
