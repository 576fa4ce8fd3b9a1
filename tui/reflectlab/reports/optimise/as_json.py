"""JSON of an optimisation, for scripts. A field may be added, but never changed."""

from dataclasses import asdict

from reflectlab.core.steps import Origin
from reflectlab.patterns.optimise.trials import CHECK
from reflectlab.reports.judges.as_json import Json, about_the_run, agreement_json, row_json
from reflectlab.reports.optimise.facts_check import facts_json
from reflectlab.reports.optimise.headline import headline, is_too_few
from reflectlab.reports.optimise.lineage import Candidate
from reflectlab.reports.optimise.prompt_score import PromptScore, Way
from reflectlab.reports.optimise.report import BEST_OF, OptimiseReport
from reflectlab.tasks.prompts.examples import TRAINING, UNSEEN
from reflectlab.tasks.prompts.instructions import BASE
from reflectlab.tasks.task import Task

_MOST_CASES = 20
_OUTSIDE_SMS = {"messages": "replies", "spearman_messages": "spearman_replies"}


def optimise_json(report: OptimiseReport) -> Json:
    best, about = report.best, about_the_run(report)
    return {
        **about,
        "cost": _worded(report, about["cost"]),
        "search": report.settings.method,
        "goal": report.goal,
        "budget": report.settings.budget,
        "proposer": report.proposer,
        "headline": headline(report).text,
        "too_few": is_too_few(report),
        "unseen": {"prompt": best, **_tested(report, report.score_of(best, UNSEEN))}
        if best
        else None,
        "winners": {by: report.winners.get(by) for by in report.evaluators},
        "doubts": report.doubts,
        "prompts": {name: _prompt(report, name) for name in report.texts},
        "lineage": [_candidate(it) for it in report.candidates],
        "dropped": report.dropped,
        "ways": [_way(report, way) for way in report.ways],
        "judges": {
            it.judge: {
                "spearman_prompts": report.prompt_correlation(it.judge),
                **_worded(report, agreement_json(it)),
                "is_author": it.judge in report.own_judges,
            }
            for it in report.agreements
        },
        "rewarded_despite_a_loss": [
            {"judge": it.judge, "prompt": it.prompt, "rival": it.rival, "fact": it.fault.name}
            for it in report.rewards
        ],
        "disagreements": [
            {
                "id": it.trial.task.id,
                "judge": it.judge,
                "score": it.score,
                "check": it.trial.check_score,
            }
            for it in report.disagreements[:_MOST_CASES]
        ],
        "results": [
            {**_row(report, task), "split": task.group, "reply": trial and trial.reply}
            for task in report.judged_tasks
            for trial in [report.trial_of.get(task.id)]
        ],
    }


def _worded(report: OptimiseReport, fields: Json) -> Json:
    if report.settings.sms:
        return fields
    return {_OUTSIDE_SMS.get(name, name): value for name, value in fields.items()}


def _size(report: OptimiseReport, own: PromptScore) -> Json:
    names = ("notices", "examples") if report.settings.sms else ("examples",)
    return dict.fromkeys(names, len(own.trials))


def _candidate(own: Candidate) -> Json:
    return {
        "prompt": own.name,
        "parent": own.parent,
        "state": own.state,
        "dropped": own.dropped,
        "score": own.training.mean(),
        "examples": len(own.training.trials),
        "text": own.text,
        "changes": [it._asdict() for it in own.changes],
    }


def _row(report: OptimiseReport, task: Task) -> Json:
    if report.judges:
        return row_json(report, task)
    grade = trial.grade if (trial := report.trial_of.get(task.id)) else None
    return {
        "id": task.id,
        "answer_by": Origin.MODEL.value,
        "down": report.why_down(task) is not None,
        "check": grade and {"outcome": grade.outcome, "share": grade.score, "detail": grade.detail},
    }


def _tested(report: OptimiseReport, own: PromptScore, by_the_key: bool = False) -> Json:
    """Replies that the key chose would beat the base by luck alone, so they have no p."""
    duel = own.against(report.score_of(BASE, UNSEEN))
    p_value = None if by_the_key else duel.p_value
    return {
        **_size(report, own),
        "score": own.mean(),
        "check": own.mean() if report.goal == CHECK else None,
        "cut_off": own.cut_off,
        "down": own.down,
        "interval": own.interval if own.shares else None,
        "against_base": {**asdict(duel), "p_value": p_value} if duel.pairs else None,
    }


def _prompt(report: OptimiseReport, name: str) -> Json:
    splits = {split: report.score_of(name, split) for split in (TRAINING, UNSEEN)}
    return {"text": report.texts[name], **{it: _split(report, own) for it, own in splits.items()}}


def _split(report: OptimiseReport, own: PromptScore) -> Json:
    return {
        **_size(report, own),
        "scores": {by: own.mean(by) for by in report.evaluators},
        "faults": [{**fault.as_json, "replies": times} for fault, times in own.faults.items()],
        "cut_off": own.cut_off,
        "down": own.down,
        **(facts_json(own) if report.has_facts else {}),
    }


def _way(report: OptimiseReport, way: Way) -> Json:
    tokens_in, tokens_out = way.tokens
    return {
        "method": way.method,
        "prompt": way.name,
        "chosen_by": way.chosen_by,
        **_tested(report, way.score, (way.method, way.chosen_by) == (BEST_OF, report.goal)),
        "each_use": {
            "calls": way.calls,
            "judge_calls": way.judge_calls,
            "tokens_in": tokens_in,
            "tokens_out": tokens_out,
        },
    }
