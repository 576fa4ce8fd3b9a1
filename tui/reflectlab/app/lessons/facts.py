"""Facts for a lesson, read from the run that is on screen."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

from reflectlab.app.bench.run_state import RunState
from reflectlab.app.bench.screen import BenchScreen
from reflectlab.checks.kinds.fact_finding.wrapper import TooLong, ticket_of, with_ticket
from reflectlab.checks.spec import NO_KEY
from reflectlab.checks.text.calendar_words import weekday_names, weekday_numbers
from reflectlab.core.judging import Judgement
from reflectlab.core.outcomes import CriticGrade, Grade, Outcome, grade_critic
from reflectlab.core.prompts import fill
from reflectlab.core.steps import Arm, ArmResult, Origin, Role
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import in_english
from reflectlab.lessons.facts import OTHER_CRITIC, Facts, Figure, Quotation
from reflectlab.patterns.arms.table import arm_kind, named_model
from reflectlab.patterns.optimise.trials import FEW_SHOT
from reflectlab.reports.arms.report import Report
from reflectlab.reports.figures import amount, p_figure, percent
from reflectlab.reports.kinds import AnyReport
from reflectlab.reports.optimise.report import OptimiseReport
from reflectlab.reports.scores import ArmScore
from reflectlab.runs.authorship import authors, is_given
from reflectlab.runs.log.history import is_handed_out
from reflectlab.tasks.prompts.examples import TRAINING, UNSEEN
from reflectlab.tasks.prompts.instructions import BASE, word_limit
from reflectlab.tasks.task import Task

Found = Iterator[tuple[str, object]]
_LONGEST_ANSWER = 40
_PLAIN_GAP = 0.5


def _facts(found: Found) -> Facts:
    with in_english():
        return {name: _fact(value) for name, value in found if value is not None}


def _fact(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return Figure.of(value, str(value))
    return value if isinstance(value, Figure | Quotation) else one_line(str(value), 300)


def bench_facts(bench: BenchScreen) -> Facts:
    return {**_facts(_setting(bench)), **_facts(_run(bench.view.state))}


def result_facts(result: ArmResult) -> Facts:
    """As much as tells one recorded task from another."""
    first = Grade(result.first, "") if arm_kind(result.arm).answers_again else result.grade
    return _facts(chain(_first(first), _scores(result.judgements, first), _ending(result)))


def _setting(bench: BenchScreen) -> Found:
    bench_state, state, session = bench.bench_state, bench.view.state, bench.session
    stand_ins, origins = bench_state.role_models.stand_ins, {call.origin for call in state.calls}
    past = None if session.went_live else bench_state.replaying
    if origins & {Origin.FIXED, Origin.PERSON} or (stand_ins and not origins):
        yield "source", "stand-in"
    elif past:
        yield from _recording(authors(past.header, [state.task]), past.path)
    elif bench_state.live:
        server = bench_state.live.servers().get(Role.AUTHOR)
        yield from (("source", "live"), ("model", server and server.model_name))
    author = stand_ins[Role.AUTHOR].origin if Role.AUTHOR in stand_ins else Origin.MODEL
    yield "author", Origin.FIXED if is_given(state.task) else author
    yield "guard", "on" if state.plan.guard else "off"
    yield "own_task", state.task in bench_state.own
    for judge in session.judges:
        text = fill(judge.rubric.text, max_words=word_limit(state.task))
        yield f"{judge.name}.rubric", Quotation(escape_controls(text.strip()))


def _recording(model: str | None, path: Path) -> Found:
    yield from (("source", "recording"), ("model", model))
    yield "handed_out", is_handed_out(path)


def _run(state: RunState) -> Found:
    check = state.task.check
    if check != NO_KEY:
        yield "key", (key := _key(state.task))
        yield "key_in_prompt", key.casefold() in state.task.prompt.casefold()
    yield "word_limit", check.max_words
    if not (first := state.first_grade):
        return
    yield from _first(first)
    if reply := state.calls[0].result:
        yield "tokens", reply.usage and _count(reply.usage.tokens_out)
        yield "limit", reply.limit and _count(reply.limit)
        if (ticket := ticket_of(check)) and not reply.failure:
            yield from _wrapper(reply.text, ticket, check.max_words)
    yield "tool_calls", sum(call.address.role is Role.TOOL for call in state.calls)
    if 1 in state.verdicts:
        yield "critic", grade_critic(first.outcome, state.verdicts[1])
    yield from _scores(state.judgements, first)
    if state.result:
        yield from _ending(state.result)


def _scores(judgements: Iterable[Judgement], first: Grade) -> Found:
    for found in judgements:
        yield f"{found.judge}.score", _score(found)
        if found.judge == "anchored" and found.score is not None and first.facts:
            # As the shipped rubric words it.
            due = 1 if first.facts.over_limit else max(1, 5 - len(first.facts.missing))
            yield from (("anchored.due", due), ("anchored.off_by", _mean(abs(found.score - due))))


def _key(task: Task) -> str:
    """A weekday is stored in English, whatever the task's language."""
    key = str(task.check.value)
    day = weekday_numbers("en", "wide").get(key.lower()) if task.check.kind == "weekday" else None
    return key if day is None else weekday_names(task.lang)[day]


def _first(grade: Grade) -> Found:
    yield "first", grade.outcome
    yield "answer", grade.read and one_line(grade.read, _LONGEST_ANSWER)
    yield "tried", grade.attempted
    if tally := grade.facts:
        yield from (("missing", len(tally.missing)), ("words", tally.words))
        yield "over_limit", tally.over_limit


def _ending(result: ArmResult) -> Found:
    yield "done", True
    if arm_kind(result.arm).has_judges:
        scores = [it.score for it in result.judgements if it.score is not None]
        yield "scores_differ", bool(scores) and max(scores) - min(scores) >= _PLAIN_GAP
    yield "critic", result.critic_grade
    if arm_kind(result.arm).answers_again:
        grade, usage = result.grade, result.usage
        yield from (("revised", grade.outcome), ("change", result.change))
        yield "revised_answer", grade.read and one_line(grade.read, _LONGEST_ANSWER)
        yield "added_tokens", usage and _count(usage.total)


def _wrapper(reply: str, ticket: str, max_words: int | None) -> Found:
    try:
        text = with_ticket(reply, ticket, max_words)
    except TooLong as rejected:
        yield from (("wrapper", "rejected"), ("wrapped", rejected.text))
    else:
        yield from (("wrapper", "untouched" if text == reply else "added"), ("wrapped", text))


def report_facts(report: AnyReport, path: Path) -> Facts:
    return _facts(_report(report, path))


def _report(report: AnyReport, path: Path) -> Found:
    tasks = report.covered.values() if isinstance(report, Report) else report.tasks
    yield from _recording(authors(report.header, tasks), path)
    if isinstance(report, OptimiseReport):
        yield from _search(report)
    elif isinstance(report, Report):
        yield from _experiment(report)


def _experiment(report: Report) -> Found:
    yield "tasks", len(report.covered)
    for label, own in report.arms.items():
        arm = OTHER_CRITIC if named_model(label) else arm_kind(label).name
        yield from ((f"{arm}.{name}", value) for name, value in _arm(own))
        yield f"{arm}.p", _p(report.p_value(label, report.covered))
    if critic := report.arms.get(Arm.CRITIC):
        yield from ((grade.value, _count(critic.critic[grade])) for grade in CriticGrade)
    if duel := report.against_control(Arm.TEST, report.covered):
        yield from (("test_better", duel.fixed), ("test_worse", duel.broken))
        yield "test_p", _p(report.p_value(Arm.TEST, report.covered))


def _arm(own: ArmScore) -> Found:
    score, changes = own.score, own.changes
    yield from ((outcome.value, _count(score.outcomes[outcome])) for outcome in Outcome)
    yield "scored", _count(score.scored)
    yield "share", None if score.share is None else _percent(score.share)
    yield from (("fixed", changes.fixed), ("broken", changes.broken))
    yield "calls", _count(own.calls)
    yield "tokens", _count(own.usage.total)


def _search(report: OptimiseReport) -> Found:
    yield "prompts", len(report.rivals)
    yield "base.checked", _mean(report.score_of(BASE, UNSEEN).mean())
    yield "few_shot.checked", _mean(report.score_of(FEW_SHOT, UNSEEN).mean())
    for judge in report.judges:
        yield f"{judge}.agreement", _mean(report.prompt_correlation(judge))
    for by, name in report.winners.items():
        if name:
            unseen = report.score_of(name, UNSEEN)
            yield f"{by}.winner", name
            yield f"{by}.training", _mean(report.score_of(name, TRAINING).mean(by))
            yield f"{by}.unseen", _mean(unseen.mean(by))
            yield f"{by}.checked", _mean(unseen.mean())


def _count(number: Fraction | int) -> Figure:
    return Figure.of(float(number), amount(number))


def _percent(share: float) -> Figure:
    return Figure.of(whole := percent(share), f"{whole}%")


def _mean(value: float | None) -> Figure | None:
    """Two means that look the same on a page are equal."""
    return None if value is None else Figure.of(round(value, 2), f"{value:.2f}")


def _score(found: Judgement) -> Figure | None:
    if found.score is None or found.weighted:
        return _mean(found.score)
    return Figure.of(round(found.score, 2), f"{found.score:.3g}")


def _p(p: float | None) -> Figure | None:
    return None if p is None else Figure.of(p, p_figure(p))
