"""Notes and warnings: what a reader must know before believing a run's scores."""

from collections.abc import Iterator
from fractions import Fraction

from reflectlab.core.outcomes import CriticGrade, Outcome
from reflectlab.core.settings import RoleSettings
from reflectlab.core.steps import Arm, ArmLabel, Role
from reflectlab.core.text import first_few, one_line
from reflectlab.core.translation import tr, tr_later, tr_number, tr_plural
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.reports.arms.report import Report
from reflectlab.reports.figures import amount
from reflectlab.reports.render.page import Note
from reflectlab.reports.scores import ArmScore, weigh
from reflectlab.runs.authorship import GIVEN, written_by
from reflectlab.runs.experiment.tally import defeated_the_check
from reflectlab.runs.log.records import Header

_MANY, _SOME = Fraction(1, 5), Fraction(1, 10)
_WEEKDAYS = 7
_MOST_COLUMNS = 20
# Each is said of the run's own limit, and of one that the server lowered.
_FIRST_ANSWERS_CUT = (
    tr_later(
        "{cut} of {total} first answers were cut off, so this run mostly measured its token "
        "limit ({limit})."
    ),
    tr_later(
        "{cut} of {total} first answers were cut off, so this run mostly measured the server's "
        "own token limit ({limit})."
    ),
)
_ARM_CUT = (
    tr_later(
        "{cut} of {total} answers in {arm} were cut off, so that approach mostly measured its "
        "token limit ({limit})."
    ),
    tr_later(
        "{cut} of {total} answers in {arm} were cut off, so that approach mostly measured the "
        "server's own token limit ({limit})."
    ),
)


def notices(report: Report) -> list[Note]:
    """The warnings that stand above the scores."""
    texts = [_given(report), *map(_token_limit, report.parts)]
    if columns := report.header.columns_left_out:
        texts.append(
            tr_plural(
                "The model never saw this column of the task file: {names}.",
                "The model never saw these columns of the task file: {names}.",
                len(columns),
                names=first_few(columns, _MOST_COLUMNS, 40),
            )
        )
    if report.lost:
        texts.append(
            tr_plural(
                "The log lacks {n:,} task, as happens on a full disk.",
                "The log lacks {n:,} tasks, as happens on a full disk.",
                report.lost,
            )
        )
    if unfinished := report.unfinished:
        texts.append(
            tr_plural(
                "Not finished, and not counted: {n:,} result. Quick ones come first, so shares "
                "may mislead.",
                "Not finished, and not counted: {n:,} results. Quick ones come first, so shares "
                "may mislead.",
                unfinished,
            )
        )
    if report.any_down:
        texts.append(_who_was_down(report))
    if not report.is_live:
        texts += [text for part in report.parts for text in _flattered(part)]
    return [Note(text, "warning") for text in texts if text]


def _who_was_down(report: Report) -> str:
    grades = (it.grade for it in report.results() if it.grade.outcome is Outcome.DOWN)
    defeats = set(map(defeated_the_check, grades))
    if defeats == {True}:
        return tr(
            "The sandbox or the check could not handle some replies. Those results are down, and "
            "shown apart, in no score."
        )
    if True in defeats or report.header.plan.own_checker:
        return tr(
            "The model or the checker was down for some results. They are shown apart, in no score."
        )
    return tr("The model was down for some results. They are shown apart, in no score.")


def _flattered(report: Report) -> Iterator[str]:
    """A keyed arm keeps its right answers with no call, so only failures can be missing."""
    for arm in report.keyed_arms:
        score = report.arms[arm].score
        if score.lost_failures and score.right:
            least = f"{amount(score.right)}/{amount(score.scored + score.lost_failures)}"
            yield tr(
                "{arm} has no share yet, because only failed answers get a second try, and some "
                "of those are down or unfinished. It may be as low as {least}. Resume the run.",
                arm=report.label(arm),
                least=least,
            )


def _given(report: Report) -> str | None:
    if report.is_given:
        return tr(
            "Every first answer was given in the task file, so no score here is a model's own. "
            "To measure a model, run the tasks without their replies."
        )
    if report.apart:
        given = tr_plural(
            "The first answer to {given:,} of {n:,} task was given in the task file.",
            "The first answer to {given:,} of {n:,} tasks was given in the task file.",
            len(report.tasks),
            given=report.given,
        )
        rest = tr_plural(
            "The model's scores cover only the other {n:,}, and the given replies stand apart.",
            "The model's scores cover only the other {n:,}, and the given replies stand apart.",
            len(report.covered),
        )
        return f"{given} {rest}"
    return None


def is_mostly_the_limit(cut: Fraction | int, right: Fraction | int, of: Fraction | int) -> bool:
    return cut > 0 and cut >= of * (_SOME if 2 * cut >= of - right else _MANY)


def _is_mostly_cut_off(own: ArmScore) -> bool:
    """A higher limit would not help a reply that was in a loop."""
    cut = own.score.outcomes[Outcome.CUT_OFF]
    return bool(cut) and is_mostly_the_limit(cut - own.loops, own.score.right, own.score.scored)


def _token_limit(report: Report) -> str | None:
    arms = [arm for arm, own in report.arms.items() if _is_mostly_cut_off(own)]
    if not arms:
        return None
    arm, score = arms[0], report.arms[arms[0]].score
    if arm == Arm.NONE and report.is_given:
        return given_cut_off(score.outcomes[Outcome.CUT_OFF], score.scored)
    cut, total = amount(score.outcomes[Outcome.CUT_OFF]), amount(score.scored)
    if arm == Arm.NONE and report.agent_tasks:
        return tr(
            "{cut} of {total} tasks were cut off by a limit on tokens, rounds or time. "
            "Open one to see.",
            cut=cut,
            total=total,
        )
    sentences = _FIRST_ANSWERS_CUT if arm == Arm.NONE else _ARM_CUT
    return _with_limit(report.header, *sentences, cut=cut, total=total, arm=report.label(arm))


def given_cut_off(cut: Fraction | int, total: Fraction | int) -> str:
    return tr(
        "{cut} of {total} given answers were cut off, so they mostly measure a token limit.",
        cut=amount(cut),
        total=amount(total),
    )


def measured_the_limit(header: Header) -> str:
    """To follow a sentence that says what was cut off."""
    return _with_limit(
        header,
        tr_later("This run mostly measured its token limit ({limit})."),
        tr_later("This run mostly measured the server's own token limit ({limit})."),
    )


def _with_limit(header: Header, if_own: str, if_lowered: str, **values: str) -> str:
    """Names the author's token limit, and gives the remedy unless the server lowered it."""
    limit = header.roles.get(Role.AUTHOR, RoleSettings()).max_tokens
    server = header.servers.get(Role.AUTHOR)
    lowered = (it.used for it in server.overrides if it.setting == "max_tokens") if server else ()
    if isinstance(held := next(iter(lowered), None), int):
        return tr(if_lowered, limit=tr_number(held), **values)
    shown = tr_number(limit)
    if server and server.window:
        shown = tr("{limit:,}, in a window of {window:,}", limit=limit, window=server.window)
    remedy = tr("Run it again with a higher --max-tokens or a larger window.")
    return f"{tr(if_own, limit=shown, **values)} {remedy}"


def about_the_scores(report: Report) -> Iterator[Note]:
    plan = report.header.plan
    if plan.repeat > 1:
        yield Note(
            tr_plural(
                "Each task counts once, as the mean of its {n:,} repeat, so repeats do not "
                "narrow the intervals.",
                "Each task counts once, as the mean of its {n:,} repeats, so repeats do not "
                "narrow the intervals.",
                plan.repeat,
            )
        )
    if report.agent_tasks and len(report.arms) > 1:
        yield Note(
            tr_plural(
                "Only {arm} includes the {n:,} agent task, so compare the approaches by what they "
                "fixed and broke.",
                "Only {arm} includes the {n:,} agent tasks, so compare the approaches by what "
                "they fixed and broke.",
                len(report.agent_tasks),
                arm=report.label(Arm.NONE),
            )
        )
    if report.is_given:
        yield from _second_tries(report)
    yield from _sources(report.header)
    if plan.own_checker:
        yield Note(tr("A custom checker graded the answers, in place of the tasks' own checks."))
    if report.set_aside:
        yield Note(
            tr_plural(
                "Set aside: {n:,} result from a fork, by hand or with no expected answer to check "
                "against.",
                "Set aside: {n:,} results from a fork, by hand or with no expected answer to "
                "check against.",
                report.set_aside,
            )
        )


def _sources(header: Header) -> Iterator[Note]:
    if header.answers_from:
        yield Note(
            tr_plural(
                "{n:,} first answer is from run {run}. Its tokens count, but were not spent again.",
                "{n:,} first answers are from run {run}. Their tokens count, but were not spent "
                "again.",
                header.reused_answers,
                run=one_line(header.answers_from),
            )
        )
    if header.regraded_from:
        run = one_line(header.regraded_from)
        yield Note(tr("These are the replies of run {run}, graded again.", run=run))
    if header.corrected_keys:
        yield Note(
            tr_plural(
                "{n:,} expected answer was corrected.",
                "{n:,} expected answers were corrected.",
                header.corrected_keys,
            )
        )
    if header.own_prompts:
        yield Note(tr("The run had its own prompts: {name}.", name=one_line(header.own_prompts)))


def _second_tries(report: Report) -> Iterator[Note]:
    """An arm on given replies scores the work of two parties, so it says how much is whose."""
    model = one_line(report.header.model_name() or "", 80)
    sentence = (
        tr_later(
            "{arm} scores {kept} of the given replies as they were, and {new} that {model} "
            "replaced."
        )
        if model
        else tr_later(
            "{arm} scores {kept} of the given replies as they were, and {new} that the model "
            "replaced."
        )
    )
    for arm, own in report.arms.items():
        if arm == Arm.NONE or not own.score.scored:
            continue
        writers = weigh(
            (written_by(it, report.tasks[it.task])["answer_by"], len(task))
            for task in own.tasks
            for it in task
            if it.grade.outcome is not Outcome.DOWN
        )
        kept, new = amount(writers[GIVEN]), amount(own.score.scored - writers[GIVEN])
        yield Note(tr(sentence, arm=report.label(arm), kept=kept, new=new, model=model))


def about_the_changes(report: Report) -> Iterator[Note]:
    if report.header.plan.repeat > 1:
        yield Note(tr("A task is fixed or broken by which happened in more of its repeats."))
    if keyed := report.keyed_arms:
        *others, last = map(one_line, keyed)
        arms = tr("{others} and {last}", others=", ".join(others), last=last) if others else last
        yield Note(
            tr(
                "In {arms} the checker chooses what to redo, so no right answer can break, and "
                "even a lucky guess counts as a fix.",
                arms=arms,
            )
            if report.header.plan.own_checker
            else tr(
                "In {arms} the expected answer chooses what to redo, so no right answer can "
                "break, and even a lucky guess counts as a fix.",
                arms=arms,
            )
        )
        for arm in keyed:
            if (control := arm_kind(arm).control) and control not in report.arms:
                yield Note(
                    tr(
                        "To learn whether {arm} does better than luck, add its control, {control}.",
                        arm=one_line(arm),
                        control=control,
                    )
                )
        yield from _guessing(report, keyed[0])


def _guessing(report: Report, arm: ArmLabel) -> Iterator[Note]:
    weekdays = (task.id for task in report.covered.values() if task.check.kind == "weekday")
    own = report.score_of(weekdays, arm)
    firsts = weigh(
        (result.first, len(task))
        for task in own.tasks
        for result in task
        if result.grade.outcome is not Outcome.DOWN
    )
    if firsts[Outcome.RIGHT] == own.score.scored:
        return
    tries = report.header.plan.rounds
    guessed = sum(float(tasks) * _luck(first, tries) for first, tasks in firsts.items())
    yield Note(
        tr(
            "On the weekday tasks, guessing among the six other weekdays after each failure would "
            "have scored about {guessed:,.1f} of {total}; {arm} scored {right} ({down} down).",
            guessed=guessed,
            total=amount(own.score.scored),
            arm=report.label(arm),
            right=amount(own.score.right),
            down=amount(own.score.down),
        )
    )


def _luck(first: Outcome, tries: int) -> float:
    """The chance of ending right. A reply that named no day rules none out."""
    if first is Outcome.RIGHT:
        return 1
    return min(1, tries / (_WEEKDAYS - (first is Outcome.WRONG)))


def about_the_critic(report: Report, arm: ArmLabel) -> Iterator[Note]:
    header, grades = report.header, report.arms[arm].critic
    if arm == next(it for it in report.critic_arms if any(report.arms[it].critic.values())):
        yield Note(
            tr(
                "A first answer that was not right is caught or missed. A right one gets a false "
                "alarm or is agreed with."
            )
        )
    if header.plan.rounds > 1:
        yield Note(tr("Only the first review of each task is graded."))
    if 0 < grades[CriticGrade.NO_VERDICT] >= _MANY * sum(grades.values()):
        yield Note(
            tr(
                "Many reviews gave no verdict. A review that is cut off has none, so open one, and "
                "raise --critic-max-tokens if it was."
            )
        )
    critic = report.critic_of(arm)
    if critic and critic == header.model_name() and not report.is_given:
        yield Note(
            tr("The critic is the author's own model, and a model tends to favour its work.")
        )
    elif critic:
        yield Note(tr("The critic is {model}.", model=one_line(critic, 80)))
