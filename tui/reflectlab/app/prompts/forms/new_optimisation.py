"""The form that starts an optimisation of any task."""

from reflectlab.app.prompts.forms.file_fields import file_fields, file_options
from reflectlab.app.prompts.forms.job_form import (
    Field,
    JobForm,
    Reader,
    line,
    server_fields,
    usual_among,
)
from reflectlab.app.widgets.inputs import LanguageChoice, Menu
from reflectlab.app.widgets.path_input import PathInput
from reflectlab.app.widgets.recalling_form import Changes
from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang, usual_lang
from reflectlab.core.optimise_settings import METHODS, USUAL_EXAMPLES
from reflectlab.core.settings import RoleSettings
from reflectlab.core.translation import tr
from reflectlab.runs.experiment.optimise_job import Examples, OptimiseJob
from reflectlab.runs.log.writer import Warn
from reflectlab.tasks.prompts.instructions import BASE, INSTRUCTIONS
from reflectlab.tasks.suites.shipped import SUITES

_SIZES = ("variants", "shots", "samples")
Order = tuple[OptimiseJob, int | None]
"""The job, and how many requests may be in flight."""


class NewOptimisationScreen(JobForm[Order]):
    TAKES_RUNS = False
    SOURCE = "examples"

    def __init__(self, lang: Lang | None, changes: Changes) -> None:
        self._lang = LanguageChoice(lang)
        searches = [
            (tr("reflective, or rewrite for sms"), ""),
            (tr("reflective: learn from the failures"), "reflective"),
            (tr("rewrite: reword the base blindly"), "rewrite"),
        ]
        own = [it for it in INSTRUCTIONS.names(lang or usual_lang()) if it != BASE]
        fields: dict[str, tuple[str, Field]] = {
            "examples": (
                tr("Examples"),
                PathInput(placeholder=tr("sms (or a file, mine, a suite)")),
            ),
            "expected_from": (
                tr("Expected"),
                line(tr("the column of expected answers, found by its name")),
            ),
            **file_fields(),
            "lang": (tr("Language"), self._lang),
            "prompt": (
                tr("Base prompt"),
                line(usual_among(tr("no instruction, but base for sms"), own)),
            ),
            "search": (tr("Search"), Menu(searches, "", id="search")),
            "proposer": (tr("Proposer"), line(tr("the same model, or MODEL or MODEL@URL"))),
            "budget": (tr("Budget"), line(tr("no limit on the calls"))),
            "limit": (tr("Most examples"), line(str(USUAL_EXAMPLES))),
            "variants": (tr("Variants"), line(tr("9, or what the budget allows (8 for sms)"))),
            "shots": (tr("Few-shot"), line(tr("no solved examples in the prompt (3 for sms)"))),
            "samples": (tr("Best of"), line(tr("one sample at each use (4 for sms)"))),
            "max_words": (tr("Word limit"), line(tr("the examples' own"))),
            "seed": (tr("Seed"), line(tr("the usual split"))),
            "rubrics": (tr("Rubrics"), line(tr("no judge (generic, anchored for sms)"))),
            **server_fields(),
        }
        super().__init__(tr("Optimise a prompt"), fields, changes)

    def reader(self) -> Reader[Order]:
        source = self.text("examples") or "sms"
        examples = Examples(
            source,
            self._lang.code or (usual_lang() if source in SUITES else None),
            self.number("seed"),
            self.number("max_words", least=1),
            self.text("prompt") or None,
            file_options(self.text),
            self.number("limit", least=2),
        )
        sizes = {size: self.number(size) for size in _SIZES}
        sizes["budget"] = self.number("budget", least=1)
        method = next((it for it in METHODS if it == self.text("search")), None)
        panel, concurrency = self.panel, self.number("concurrency", least=1)
        proposer = self.text("proposer") or None

        def read(tell: Warn) -> tuple[Order, str]:
            job = OptimiseJob.read(examples, sizes, panel, tell, method, proposer)
            if proposer and not job.search.variants:
                raise UserError(tr("No variant is to be proposed."))
            # A mistyped address is then told here, with the form still open.
            job.proposer_like(RoleSettings())
            return (job, concurrency), job.calls

        return read
