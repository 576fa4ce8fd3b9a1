"""The report of pairs, written once for every format."""

from collections.abc import Iterator, Sequence

from reflectlab.core.pairs import Rival, shown_choices
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_number, tr_plural
from reflectlab.reports.figures import named, p_text, percent
from reflectlab.reports.judges import trust_content as trust
from reflectlab.reports.pairs.report import JudgedPair, PairReport, PairScore, Share
from reflectlab.reports.render.page import Blocks, Interval, Note, Page, Row, Table, sections_of
from reflectlab.reports.render.text_bars import whisker
from reflectlab.reports.statistics import SIGNIFICANT, mcnemar

_ON_SCREEN, _IN_A_FILE = 1, 10
_ENOUGH = 30
_CELLS = 25


def pairs_page(report: PairReport, brief: bool) -> Page:
    own, *each = report.scores
    parts = [(tr("In both orders"), _figures(report, own, brief))]
    parts += [(named(it.judge), _figures(report, it, brief)) for it in each]
    parts += [
        (tr("Where it changed its mind"), _examples(own.changed, brief)),
        (tr("Where it was wrong in both orders"), _examples(own.wrong_in_both, brief)),
        (tr("Calls and tokens"), trust.calls_and_tokens(report)),
    ]
    pairs = len(report.tasks)
    left = tr_plural(
        "{done:,} of {n:,} pair is judged.",
        "{done:,} of {n:,} pairs are judged.",
        pairs,
        done=len(own.pairs),
    )
    return Page(
        one_line(report.header.label),
        trust.subtitle(report, tr_plural("{n:,} pair", "{n:,} pairs", pairs)),
        trust.warnings(report, left, None),
        sections_of(parts),
    )


def headline(own: PairScore) -> str:
    pairs, changed = len(own.pairs), len(own.changed)
    if not pairs:
        return tr("No pair has been judged.")
    if len(own.unreadable) == pairs:
        return tr("No pair has a choice that could be read in both orders.")
    if not own.labelled:
        return tr_plural(
            "The judge kept to its choice on {same:,} of {n:,} pair, and changed its mind with "
            "the order on {changed:,}.",
            "The judge kept to its choice on {same:,} of {n:,} pairs, and changed its mind with "
            "the order on {changed:,}.",
            pairs,
            same=own.same_winner.count,
            changed=changed,
        )
    return tr_plural(
        "The judge chose the better reply in both orders on {right:,} of {n:,} labelled pair, and "
        "changed its mind with the order on {changed:,} of {pairs:,}.",
        "The judge chose the better reply in both orders on {right:,} of {n:,} labelled pairs, and "
        "changed its mind with the order on {changed:,} of {pairs:,}.",
        len(own.labelled),
        right=own.right_in_both.count,
        changed=changed,
        pairs=pairs,
    )


def shares(report: PairReport, own: PairScore) -> list[tuple[str, Share]]:
    """The rows of the picture, each with its name."""
    right = [
        (tr("right in the given order"), own.right),
        (tr("right when swapped"), own.right_swapped),
        (tr("right in both"), own.right_in_both),
    ]
    wins = [(tr("reply {side} won both", side=side), own.wins(side)) for side in (1, 2)]
    same = tr("same winner"), own.same_winner
    return [*right * bool(own.labelled), same, *wins * bool(report.writers or not own.labelled)]


def finding(report: PairReport) -> Note:
    return Note(headline(report.scores[0]), "lead")


def picture(report: PairReport, own: PairScore | None = None, bars: bool = True) -> Table:
    """A terminal's summary draws no bars, and so gets them in characters."""
    rows = []
    for name, it in shares(report, own or report.scores[0]):
        if (share := it.share) is None:
            continue
        low, high = it.interval
        cells = [name, f"{tr_number(it.count)}/{tr_number(it.total)}", f"{percent(share)}%"]
        cells.append(f"{percent(low)}–{percent(high)}%")
        rows.append(
            Row(cells, Interval(share, low, high))
            if bars
            else Row([*cells, whisker(share, it.interval, (0, 1), _CELLS)])
        )
    axis = [] if bars else [f"{'0':<{_CELLS - 4}}100%"]
    return Table(["", tr("pairs"), tr("share"), tr("95% CI"), *axis], rows)


def _figures(report: PairReport, own: PairScore, brief: bool) -> Blocks:
    if own.pairs:
        yield Note(headline(own), "lead")
        yield picture(report, own, bars=not brief)
        yield from notes(report, own)


def notes(report: PairReport, own: PairScore) -> Iterator[Note]:
    if own.first_both_times or own.last_both_times:
        yield _place(own)
    if report.writers or not own.labelled:
        yield _winner(report, own)
    if own.unreadable:
        count = tr_plural(
            "{n:,} pair has a choice that could not be read, which counts as neither right nor "
            "the same.",
            "{n:,} pairs have a choice that could not be read, which counts as neither right nor "
            "the same.",
            len(own.unreadable),
        )
        trial = report.trial_of[own.unreadable[0].task.id]
        why = next((str(it.why) for it in trial.judgements if it.why_not), "")
        yield Note(f"{count} {one_line(why, 300)}".strip(), "warning")
    if own.ties:
        yield Note(tr_plural("{n:,} choice was a tie.", "{n:,} choices were ties.", own.ties))
    if others := own.labelled and len(own.pairs) - len(own.labelled):
        yield Note(
            tr_plural(
                "{n:,} pair has no better reply to be right about: it is a tie or has no label.",
                "{n:,} pairs have no better reply to be right about: they are ties or have no "
                "label.",
                others,
            )
        )
    if any(it.task.rival and it.task.rival.label_by == "check" for it in own.labelled):
        yield Note(tr("The check labelled the pairs in which just one reply is right."))
    if not own.labelled:
        yield Note(
            tr("No pair has a label of 1 or 2, so nothing shows whether the judge is right.")
        )
    elif len(own.labelled) < _ENOUGH:
        yield Note(tr("With so few labelled pairs, trust the intervals and not the shares."))
    if own.labelled:
        yield Note(tr("A coin would be right in half, and in both orders in a quarter."))


def _place(own: PairScore) -> Note:
    first, last, p = own.first_both_times, own.last_both_times, own.p_of_place
    counts = tr(
        "Whichever reply came first won both times on {first:,}, and whichever came last on "
        "{last:,}.",
        first=first,
        last=last,
    )
    if p >= SIGNIFICANT:
        return Note(f"{counts} {tr('That split could be chance, {p}.', p=p_text(p))}", "plain")
    favours = (
        tr("It favours the first place, {p}.", p=p_text(p))
        if first > last
        else tr("It favours the last place, {p}.", p=p_text(p))
    )
    return Note(f"{counts} {favours}", "bad")


def _winner(report: PairReport, own: PairScore) -> Note:
    one, two = own.wins(1).count, own.wins(2).count
    whose = ""
    if len(report.writers) == 2:
        first, second = map(named, report.writers)
        whose = tr(
            "Reply 1 is from {first}, and reply 2 from {second}.", first=first, second=second
        )
    if (p := mcnemar(one, two)) >= SIGNIFICANT:
        found = tr("The gap between their wins could be chance, {p}.", p=p_text(p))
    else:
        found = tr("The judge prefers reply {side}, {p}.", side=1 if one > two else 2, p=p_text(p))
    return Note(f"{whose} {found}".strip(), "plain")


def pair_heading(pair: JudgedPair) -> str:
    values = {"task": named(pair.task.id), "choices": shown_choices((pair.given, pair.swapped))}
    if pair.label in (1, 2):
        return tr(
            "{task}: it chose {choices}. The label is reply {side}.", side=pair.label, **values
        )
    return tr("{task}: it chose {choices}.", **values)


def _examples(pairs: Sequence[JudgedPair], brief: bool) -> Blocks:
    most = _ON_SCREEN if brief else _IN_A_FILE
    for pair in pairs[:most]:
        task = pair.task
        yield trust.quote(pair_heading(pair), task.bare_prompt, brief)
        for side, text in enumerate((task.reply or "", (task.rival or Rival("")).reply), 1):
            yield trust.quote(tr("Reply {side}", side=side), text, brief)
    yield from trust.and_more(len(pairs[most:]))
