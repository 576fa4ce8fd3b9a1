"""Judging from the command line: what `judge` starts."""

import argparse

from reflectlab.api.options import read_settings
from reflectlab.api.start import save_winner, with_a_server
from reflectlab.api.unused_options import refuse_unused_models
from reflectlab.checks.spec import NO_KEY
from reflectlab.cli.download import fetch_built_in
from reflectlab.cli.headless import carry_out
from reflectlab.cli.output import say
from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr
from reflectlab.reports.judges.fit_content import nothing_to_fit
from reflectlab.reports.judges.human_content import change_finding, finding
from reflectlab.reports.judges.report import JudgeReport
from reflectlab.reports.judges.saved_replies import SavedReplies, saved_replies
from reflectlab.reports.pairs.sources import is_a_file_of_pairs, replies_to_probe, saved_pairs
from reflectlab.reports.saved_rubrics import save_fitted
from reflectlab.runs.experiment.experiment import Experiment
from reflectlab.runs.experiment.judge_job import JudgeJob, main_language
from reflectlab.runs.experiment.pair_job import PairJob
from reflectlab.runs.experiment.panel import Panel
from reflectlab.runs.experiment.probe_job import ProbeJob, read_probes
from reflectlab.runs.model_slots import judge_slots
from reflectlab.tasks.files.options import FileOptions
from reflectlab.tasks.prompts.rubrics import RUBRICS
from reflectlab.tasks.ratings.store import RatingStore


def judge(args: argparse.Namespace) -> int:
    settings = read_settings(args)
    job = _job(args)
    refuse_unused_models(args, judge_slots(settings.roles, job.plan.judges))
    if args.save is not None:
        _refuse_unless_it_can_fit(job, args.save)
    if not all(slot.is_filled for slot in job.called(settings)):
        settings = with_a_server(settings)
    experiment = job.start(settings, say)
    code = announce_and_carry_out(experiment, job.calls, args)
    if args.pairwise or args.probe:
        return code
    report = JudgeReport(experiment.header, experiment.tasks, experiment.results.values())
    if args.json and report.rated:
        # The rows alone go to stdout.
        for note in (*map(finding, report.human_agreements), *map(change_finding, report.changes)):
            say(note.text)
    if args.save is not None and report.finished:
        say(save_fitted(report, args.save))
    elif args.save is not None:
        command = f"reflectlab runs save {experiment.log.id} {args.save}"
        say(tr("Nothing is saved yet. Once the run is whole: {command}", command=command))
    return code


def _refuse_unless_it_can_fit(job: JudgeJob, name: str) -> None:
    RUBRICS.path_of(name, main_language(job.tasks))
    store = RatingStore()
    has_targets = any(
        store.rating_of(it) or it.check != NO_KEY or (it.provenance and it.provenance.grade)
        for it in job.tasks
    )
    if not (has_targets and any(it.rubric.criteria for it in job.plan.judges)):
        raise UserError(nothing_to_fit())


def _job(args: argparse.Namespace) -> JudgeJob:
    panel, sources = Panel(args.rubric, args.jury), [args.source, *args.others]
    reading = {"lang": args.lang, "options": FileOptions.of(args), "limit": args.limit}
    if args.save is not None and (args.probe or args.pairwise):
        raise UserError(tr("A test of a judge fits no rubric. Leave out --save."))
    if args.probe:
        probes = read_probes(args.probe)
        if args.human:
            raise UserError(tr("A probe uses no ratings. Leave out --human."))
        saved = replies_to_probe(sources, say, are_pairs=args.pairwise, **reading)
        return ProbeJob.of(saved.name, saved.tasks, panel, args.lang, probes)
    if args.pairwise:
        saved = saved_pairs(sources, say, label_from=args.human, **reading)
        return PairJob.of(saved.name, saved.tasks, panel, args.lang)
    if args.others:
        raise UserError(tr("Name one file or run. To compare two, add --pairwise."))
    try:
        saved = named_replies(args)
    except UserError:
        if args.reply_from or not is_a_file_of_pairs(args.source):
            raise
        raise UserError(
            tr(
                "Each row of {path} has two replies. Add --pairwise, or name one with "
                "--reply-from.",
                path=args.source,
            )
        ) from None
    return JudgeJob.of(saved.name, saved.tasks, panel, args.lang)


def named_replies(args: argparse.Namespace) -> SavedReplies:
    return saved_replies(
        args.source,
        say,
        lang=args.lang,
        options=FileOptions.of(args),
        limit=args.limit,
        human=args.human,
    )


def announce_and_carry_out(experiment: Experiment, calls: str, args: argparse.Namespace) -> int:
    say(calls)
    fetch_built_in(experiment.setup.called_models, args.yes)
    return carry_out_and_save(experiment, args)


def carry_out_and_save(experiment: Experiment, args: argparse.Namespace) -> int:
    """An optimisation that had finished already saves nothing again."""
    wanted, had_work = experiment.header.plan.search, bool(experiment.tally.open)
    code = carry_out(experiment, args, bool(wanted and wanted.wrapper))
    if had_work:
        save_winner(experiment, say)
    return code
