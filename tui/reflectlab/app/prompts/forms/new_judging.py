"""The form that tests a judge: on single replies, on pairs, or with probes."""

from collections.abc import Callable
from functools import partial

from textual import on
from textual.widgets import Select

from reflectlab.app.prompts.forms.file_fields import file_fields, file_options
from reflectlab.app.prompts.forms.job_form import (
    Field,
    JobForm,
    NothingNamed,
    Reader,
    line,
    run_name,
    server_fields,
    usual_among,
)
from reflectlab.app.widgets.inputs import LanguageChoice, LineInput, Menu
from reflectlab.app.widgets.path_input import PathInput
from reflectlab.app.widgets.recalling_form import Changes
from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.probes import PROBES
from reflectlab.core.translation import tr, tr_in, tr_later
from reflectlab.reports.judges.saved_replies import SavedReplies, saved_replies
from reflectlab.reports.pairs.sources import replies_to_probe, saved_pairs
from reflectlab.runs.experiment.judge_job import JudgeJob
from reflectlab.runs.experiment.pair_job import PairJob
from reflectlab.runs.experiment.probe_job import ProbeJob, read_probes
from reflectlab.runs.log.history import Entry
from reflectlab.runs.log.writer import Warn
from reflectlab.tasks.prompts.rubrics import RUBRICS, USUAL_RUBRICS
from reflectlab.tasks.ratings.queue import RatingSource, rated_replies
from reflectlab.tasks.ratings.store import RatingStore

Order = tuple[JudgeJob, int | None]
"""The job, and how many requests may be in flight."""
SCORES, PAIRS, PROBING = "scores", "pairs", "probes"
_TESTS = {
    SCORES: tr_later("Scores: does it agree with the ratings?"),
    PAIRS: tr_later("Pairs: does it pick the better, in both orders?"),
    PROBING: tr_later("Probes: what fools it?"),
}
_ONLY_FOR = {
    "second": (PAIRS, PROBING),
    "rows": (SCORES,),
    "human": (SCORES, PAIRS),
    "probes": (PROBING,),
}


class JudgeFileScreen(JobForm[Order]):
    def __init__(self, lang: Lang | None, changes: Changes) -> None:
        self._lang, self._rubrics = LanguageChoice(lang), LineInput()
        self._names = RUBRICS.names(lang or "en")
        tests = [(tr(label), name) for name, label in _TESTS.items()]
        rows = [(tr("every reply"), "all"), (tr("only those with a rating"), "rated")]
        fields: dict[str, tuple[str, Field]] = {
            "test": (tr("Test"), Menu(tests, SCORES, id="test")),
            "file": (tr("Replies"), PathInput(placeholder=tr("a file or a run"))),
            "second": (tr("Against"), PathInput(placeholder=tr("a second run, if any"))),
            "rows": (tr_in("verb", "Judge"), Menu(rows, "all", id="rows")),
            "probes": (tr("Probes"), line(", ".join(PROBES))),
            "rubrics": (tr("Rubrics"), self._rubrics),
            "human": (tr("Human column"), line(tr("of people's ratings or choices, if any"))),
            "reply_from": (tr("Reply column"), line(tr("found by its name"))),
            **file_fields(),
            "limit": (tr("Most rows"), line(tr("all"))),
            "lang": (tr("Language"), self._lang),
            **server_fields(),
        }
        super().__init__(tr("Test a judge"), fields, changes)

    @staticmethod
    def of_rated(source: RatingSource) -> dict[str, str]:
        """The values that judge what was just rated."""
        own = {**source.fields, "rows": "rated"}
        return {"test": SCORES, "human": "", "limit": "", **own}

    @classmethod
    def again(cls, entry: Entry, rubric: str) -> dict[str, str]:
        """The values that judge a run's replies by another rubric."""
        same = cls.of_rated(RatingSource(run_name(entry)))
        return same | {"rows": "all", "lang": "", "rubrics": rubric}

    @on(Select.Changed, "#test")
    def _show_its_fields(self) -> None:
        test = self.text("test")
        for name, tests in _ONLY_FOR.items():
            self.rows[name].display = test in tests
        usual = tr("the better") if test == PAIRS else USUAL_RUBRICS[0]
        self._rubrics.placeholder = usual_among(usual, self._names)

    def reader(self) -> Reader[Order]:
        test, lang, panel = self.text("test"), self._lang.code, self.panel
        source, concurrency = self._source(), self.number("concurrency", least=1)
        probes = read_probes([self.text("probes")])

        def read(tell: Warn) -> tuple[Order, str]:
            saved = source(tell)
            asked = saved.name, saved.tasks, panel, lang
            kind = PairJob if test == PAIRS else JudgeJob
            job = ProbeJob.of(*asked, probes) if test == PROBING else kind.of(*asked)
            return (job, concurrency), job.calls

        return read

    def _source(self) -> Callable[[Warn], SavedReplies]:
        test, lang, limit = self.text("test"), self._lang.code, self.number("limit", least=1)
        names = [it for it in (self.text("file"), self.text("second")) if it]
        options = file_options(self.text)
        human, only_rated = self.text("human") or None, self.text("rows") == "rated"
        if not names:
            if test != SCORES:
                raise NothingNamed(
                    tr("Name a file whose rows have two replies, or two runs of the same tasks.")
                    if test == PAIRS
                    else tr("Name a run, or a file whose rows each have a prompt and a reply.")
                )
            options.refuse_without_a_file()
            if human:
                raise UserError(tr("Name the file that has that column."))
            return partial(_all_rated, limit)
        if test == PAIRS:
            return partial(
                saved_pairs, names, lang=lang, options=options, limit=limit, label_from=human
            )
        if test == PROBING:
            return partial(replies_to_probe, names, lang=lang, options=options, limit=limit)
        read = partial(saved_replies, names[0], lang=lang, options=options, human=human)
        return partial(_rated_of, read, limit) if only_rated else partial(read, limit=limit)


def _all_rated(limit: int | None, tell: Warn) -> SavedReplies:
    if not (tasks := rated_replies(RatingStore())):
        raise NothingNamed(
            tr(
                "Name a run, or a file whose rows each have a prompt and a reply. Once you have "
                "rated some replies, an empty field stands for those."
            )
        )
    return SavedReplies("ratings", tasks[:limit])


def _rated_of(read: Callable[[Warn], SavedReplies], limit: int | None, tell: Warn) -> SavedReplies:
    saved, store = read(tell), RatingStore()
    if not (tasks := [it for it in saved.tasks if store.rating_of(it)]):
        raise UserError(tr("None of these has a rating. Rate some first, or judge every reply."))
    return SavedReplies(saved.name, tasks[:limit])
