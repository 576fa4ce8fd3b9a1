"""Judging: models score an answer by rubrics, in as few tokens as that takes."""

from dataclasses import replace

import msgspec

from reflectlab.checks.reviews.choice import read_choice
from reflectlab.checks.reviews.rating import read_digit, read_yes_no
from reflectlab.core.conversation import Message
from reflectlab.core.events import Judged
from reflectlab.core.explanations import Explanation, explain
from reflectlab.core.judging import Judge, Judgement, Rating
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.pairs import Choice
from reflectlab.core.settings import RoleSettings
from reflectlab.core.steps import CallStep, Result, Role
from reflectlab.core.text import one_line
from reflectlab.models.fixed import given_result
from reflectlab.patterns.attempts import ArmContext, Attempt
from reflectlab.patterns.chain import Chain
from reflectlab.patterns.roles import Actor

# Room for decoration before the digit, and to see that no other digit follows it. A model that
# cannot stop thinking is given more: see models/server/thinking_room.py.
_TOKENS = 5
_CHOICE_TOKENS = 16
_ROOM = 600
"""For reasons that come before a score or a choice."""


async def have_it_judged(context: ArmContext, chain: Chain, last: Attempt) -> Attempt:
    """Judges change nothing, so the answer keeps its grade unless one of them was down."""
    grade, judgements = last.grade, []
    for judge, actor in context.jury:
        if rival := chain.task.rival:
            replies = last.text, given_result(rival.reply).text
            judgements.append(await _compare(context, chain, judge, actor, replies))
        else:
            judgements.append(await _score(context, chain, judge, actor, last.text))
        if chain.calls[-1].result.is_down:
            who = explain("judge.down", "The judge {judge} is down.", judge=judge.name)
            why = judgements[-1].why
            grade = Grade.because(Outcome.DOWN, who + why if context.jury[1:] else why)
            break
    return replace(last, grade=grade, judgements=tuple(judgements))


async def _score(
    context: ArmContext, chain: Chain, judge: Judge, actor: Actor, answer: str
) -> Judgement:
    rubric, ratings, why = judge.rubric, [], Explanation()
    for criterion in rubric.criteria or [None]:
        asked = context.script.judge(rubric, answer, criterion, judge.knows_notices)
        for turn in _turns(judge, actor, _TOKENS, judge.asks_again and not criterion):
            step = await _ask(chain, turn, asked)
            rating = _read(step.result, criterion, chain)
            if rating.value is not None or not _lacked_room(step.result):
                break
        ratings.append(rating)
        if rating.value is None:
            why = _why_no_score(step.result, criterion)
            break
    found = Judgement(
        judge.name,
        tuple(ratings),
        rubric.criteria,
        why.english or None,
        why.reasons,
        weights=rubric.weights,
    )
    chain.driver.emit(Judged(step.address, found))
    return found


async def _compare(
    context: ArmContext, chain: Chain, judge: Judge, actor: Actor, replies: tuple[str, str]
) -> Judgement:
    """In both orders, as a judge may favour a place whatever stands in it."""
    choices: list[Choice] = []
    why = Explanation()
    for shown in (replies, replies[::-1]):
        asked = context.script.judge_pair(judge.rubric, *shown)
        for turn in _turns(judge, actor, _CHOICE_TOKENS, asks_again=True):
            step = await _ask(chain, turn, asked)
            result = step.result
            text = "" if result.fault or result.is_down else result.text
            choice = read_choice(text, result.logprobs, is_whole=not result.failure)
            if choice.pick or not _lacked_room(result):
                break
        choices.append(choice.turned() if choices else choice)
        if result.is_down or not (choice.pick or why.english):
            why = _why_no_choice(result)
        if result.is_down:
            choices.clear()
            break
    found = Judgement(judge.name, (), (), why.english or None, why.reasons, tuple(choices))
    chain.driver.emit(Judged(step.address, found))
    return found


async def _ask(chain: Chain, actor: Actor, asked: Message) -> CallStep:
    return await chain.ask(Role.JUDGE, actor, [asked], logprobs=True, part=len(chain.calls))


def _turns(judge: Judge, actor: Actor, tokens: int, asks_again: bool) -> list[Actor]:
    """First with few tokens. One that is cut off while it gives reasons may then have more."""
    settings = actor.settings
    if settings.think:
        return [actor]
    is_usual = settings.max_tokens == RoleSettings().max_tokens
    room = _ROOM if is_usual else settings.max_tokens
    first = room if judge.rubric.wants_more else min(room, tokens)
    limits = dict.fromkeys((first, room if asks_again else first))
    return [
        replace(actor, settings=msgspec.structs.replace(settings, max_tokens=it)) for it in limits
    ]


def _is_cut_off(result: Result) -> bool:
    return result.failure is not None and not result.is_down


def _lacked_room(result: Result) -> bool:
    """One that cannot stop thinking has had its room already."""
    return _is_cut_off(result) and not result.has_thought


def _why_no_choice(result: Result) -> Explanation:
    if result.fault or result.is_down or (result.has_thought and not result.text.strip()):
        return _why_no_score(result, None)
    return explain(
        "judge.no_choice",
        'The judge wrote "{text}", which does not clearly choose a reply.',
        text=one_line(result.text, 40),
    )


def _read(result: Result, criterion: str | None, chain: Chain) -> Rating:
    if result.fault or result.is_down:
        return Rating()
    if criterion:
        return read_yes_no(result.text, result.logprobs, chain.task.lang)
    return read_digit(result.text, result.logprobs, _is_cut_off(result))


def _why_no_score(result: Result, criterion: str | None) -> Explanation:
    if (failure := result.failure) and (result.fault or result.is_down):
        return failure.why
    if result.has_thought and not result.text.strip():
        return explain(
            "judge.only_thought",
            "The judge spent its tokens thinking. Raise --judge-max-tokens to give it room.",
        )
    if criterion:
        return explain(
            "judge.no_yes_or_no",
            'The judge wrote "{text}", which does not open with a clear yes or no.',
            text=one_line(result.text, 40),
        )
    return explain(
        "judge.no_digit",
        'The judge wrote "{text}", which gives no clear score from 1 to 5.',
        text=one_line(result.text, 40),
    )
