"""What `run` does: start the experiment, show it, and hold it to `--min-score`."""

import argparse

from reflectlab.api.progress import Messages
from reflectlab.api.several_models import for_each_model
from reflectlab.api.start import models_needed, start
from reflectlab.api.summary import comparison
from reflectlab.cli import exits
from reflectlab.cli.download import fetch_built_in
from reflectlab.cli.headless import carry_out
from reflectlab.cli.output import print_json, print_text, say
from reflectlab.core.errors import UserError
from reflectlab.core.steps import Arm, ArmLabel
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.reports.arms.report import Report
from reflectlab.reports.kinds import json_of
from reflectlab.runs.experiment.experiment import Experiment
from reflectlab.runs.log.records import Plan, RunKind

_WORST_FIRST = (
    exits.INTERRUPTED,
    exits.NOT_LOGGED,
    exits.BAD_INPUT,
    exits.SERVER_DOWN,
    exits.BELOW_MIN_SCORE,
    exits.FINISHED,
)


def run(args: argparse.Namespace) -> int:
    args.model = list(dict.fromkeys(args.model or [None]))
    tell, each = Messages(say), for_each_model(args)
    # All are checked before the first model is called.
    experiments = [start(own, tell) for own in each]
    arm = gated_arm(args, experiments[0])
    if len(each) == 1:
        return _run_one(experiments[0], args, arm)
    codes: list[int] = []
    for own, experiment in zip(each, experiments, strict=True):
        model = one_line(own.model)
        say(tr("Model {n} of {all}: {model}", n=len(codes) + 1, all=len(each), model=model))
        try:
            codes.append(_run_one(experiment, args, arm, prints=not args.json))
        except UserError as error:
            say(tr("{model} could not be run. {why}", model=model, why=error))
            codes.append(exits.BAD_INPUT)
        except KeyboardInterrupt:
            codes.append(exits.INTERRUPTED)
        if codes[-1] == exits.INTERRUPTED:
            break
    reports = [Report(it.header, it.tasks, it.results.values()) for it in experiments[: len(codes)]]
    if args.json:
        print_json({"runs": [json_of(report) for report in reports]})
    elif compared := comparison(reports):
        print_text(f"\n{compared}")
    return min(codes, key=_WORST_FIRST.index)


def _run_one(
    experiment: Experiment, args: argparse.Namespace, arm: ArmLabel | None, prints: bool = True
) -> int:
    fetch_built_in(models_needed(experiment), args.yes)
    if experiment.header.kind is RunKind.OPTIMISE:
        from reflectlab.cli.judging import carry_out_and_save

        return carry_out_and_save(experiment, args)
    code = carry_out(experiment, args, prints=prints)
    return gate(experiment, arm, args.min_score) if arm and code == exits.FINISHED else code


def gated_arm(args: argparse.Namespace, experiment: Experiment) -> ArmLabel | None:
    """The last arm that was named, or else the first answers. Refuses a run with no such score."""
    if args.min_score is None:
        return None
    header, tasks = experiment.header, experiment.tasks
    # A log does not say whether the usual arms were typed.
    named = args.arms or header.plan.arms != Plan().arms
    arm = header.plan.arms[-1] if named else Arm.NONE
    if header.is_judged:
        raise UserError(
            tr("A run of judge or optimize has no share to gate on. Leave out --min-score.")
        )
    if all(task.reply is not None for task in tasks):
        raise UserError(
            tr(
                "--min-score gates on the model's own answers, and every task comes with a reply. "
                "Take the replies out of the file, or leave out --min-score."
            )
        )
    if any(arm not in header.plan.arms_of(task) for task in tasks):
        raise UserError(
            tr(
                "--min-score would pass over the agent tasks, which have no {arm} arm. "
                "Run them apart, or put none last in --arms.",
                arm=arm,
            )
        )
    return arm


def gate(experiment: Experiment, arm: ArmLabel, least: float) -> int:
    report = Report(experiment.header, experiment.tasks, experiment.results.values())
    share = report.share(arm)
    if share is None or report.unfinished or report.set_aside:
        say(tr("--min-score is not met, because not every task has a score of the model's own."))
        return exits.BELOW_MIN_SCORE
    values = {"arm": arm, "share": share, "least": least}
    if share < least:
        say(
            tr(
                "The approach {arm} scored {share:.6g}, which is below --min-score {least:g}.",
                **values,
            )
        )
        return exits.BELOW_MIN_SCORE
    say(tr("The approach {arm} scored {share:.6g}, which meets --min-score {least:g}.", **values))
    return exits.FINISHED
