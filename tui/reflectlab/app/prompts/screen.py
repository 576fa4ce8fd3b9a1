"""The Prompts screen: rate replies, test a judge, and optimise a prompt, in that order."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from reflectlab.app.experiments.run_screen import dialogue
from reflectlab.app.prompts.exporting import rating_exports
from reflectlab.app.prompts.forms.job_form import JobForm
from reflectlab.app.prompts.forms.naming import NameScreen
from reflectlab.app.prompts.forms.new_judging import JudgeFileScreen
from reflectlab.app.prompts.forms.new_optimisation import NewOptimisationScreen
from reflectlab.app.prompts.forms.to_rate import RepliesToRateScreen
from reflectlab.app.prompts.keys import PROMPTS_KEYS
from reflectlab.app.prompts.listing import FINDING
from reflectlab.app.prompts.rating import RatingScreen
from reflectlab.app.prompts.views_screen import ViewsScreen
from reflectlab.core.errors import UserError
from reflectlab.core.languages import usual_lang
from reflectlab.core.translation import tr
from reflectlab.reports.judges.report import JudgeReport
from reflectlab.reports.optimise.report import OptimiseReport
from reflectlab.reports.saved_prompts import save_prompt
from reflectlab.reports.saved_rubrics import save_fitted
from reflectlab.runs.experiment.judge_job import main_language
from reflectlab.tasks.prompts.instructions import INSTRUCTIONS
from reflectlab.tasks.prompts.rubrics import RUBRICS


class PromptsScreen(ViewsScreen):
    CSS_PATH = "screen.tcss"
    BINDINGS = PROMPTS_KEYS

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        report = self._report
        match action:
            case "stop":
                return self._is_home and self.host.runner.running
            case "back":
                return not self._is_home
            case "resume":
                return bool(report and not report.finished) and not self.is_live
            case "save" if isinstance(report, JudgeReport):
                return any(fit.is_possible for fit in report.fits)
            case "save":
                return isinstance(report, OptimiseReport)
            case "wrapper":
                return isinstance(report, OptimiseReport) and report.has_facts
            case "view":
                return parameters[0] in (
                    FINDING,
                    *(self.figures.views.others if self.figures else ()),
                )
        return True

    @dialogue
    async def action_rate(self) -> None:
        judged = self.shown.entry if self.shown and isinstance(self._report, JudgeReport) else None
        if not (chosen := await self.app.push_screen_wait(RepliesToRateScreen(judged))):
            return
        source, queue = chosen
        source.remember()
        to_judge = await self.app.push_screen_wait(RatingScreen(queue))
        if isinstance(self._report, JudgeReport):
            self._work_out()
        if to_judge:
            await self._ask_for_job(JudgeFileScreen, JudgeFileScreen.of_rated(source))

    @dialogue
    async def action_new(self) -> None:
        await self._ask_for_job(NewOptimisationScreen)

    @dialogue
    async def action_judge(self) -> None:
        await self._ask_for_job(JudgeFileScreen)

    async def _ask_for_job(
        self, kind: type[NewOptimisationScreen | JudgeFileScreen], given: Mapping[str, str] = {}
    ) -> None:
        self.refuse_while_running()
        bench_state = self.host.bench_state
        form: JobForm[Any] = kind(bench_state.selection.lang, self.host.runner.form_changes[kind])
        form.given = given
        if not (asked := await self.app.push_screen_wait(form)):
            return
        if not bench_state.live:
            await self.host.choose_model()
        if live := bench_state.live:
            job, concurrency = asked
            warn = self.host.warn
            self.start(job.start(bench_state.settings, warn, live.built_in), concurrency)

    @dialogue
    async def action_save(self) -> None:
        report, replaces = self._report, tr("Enter replaces it.")
        if isinstance(report, JudgeReport):
            title = tr("Save the fitted criteria as a rubric")
            ask = NameScreen(title, RUBRICS, main_language(report.tasks), replaces)
            if name := await self.app.push_screen_wait(ask):
                self.notify(save_fitted(report, name, force=True), timeout=10)
        elif isinstance(report, OptimiseReport):
            prompt = report.best if self.has_class("no-list") else self.lists.prompt
            if not (prompt and prompt in report.texts):
                raise UserError(tr("Highlight a prompt that was tried, among the candidates."))
            ask = NameScreen(
                tr("Save {prompt}", prompt=prompt), INSTRUCTIONS, report.lang, replaces
            )
            if name := await self.app.push_screen_wait(ask):
                self.notify(save_prompt(report, prompt, name, force=True), timeout=10)

    @dialogue
    async def action_edit(self) -> None:
        from reflectlab.app.prompts.library_editing import LibraryEditing

        shown, host = self.shown, self.host
        own = (
            main_language(shown.tasks)
            if shown and shown.tasks and not shown.entry.shipped
            else None
        )
        judged = shown.header.plan.judges if shown and isinstance(self._report, JudgeReport) else ()
        lang = (own if judged else host.bench_state.selection.lang) or own or usual_lang()
        rubric = await LibraryEditing(self.app, host.warn, lang).choose(
            [it.rubric for it in judged]
        )
        if shown and rubric:
            await self._ask_for_job(JudgeFileScreen, JudgeFileScreen.again(shown.entry, rubric))

    def exports(self) -> dict[Callable[[], Path], str]:
        report, exports = self._report, super().exports()
        if not (isinstance(report, JudgeReport) and report.rated):
            return exports
        rubrics = (it.rubric for it in report.header.plan.judges if not it.rubric.criteria)
        rated = [(it.trial.task, it.rating) for it in report.rated]
        reports = {way: tr("The report: {format}", format=it) for way, it in exports.items()}
        return reports | rating_exports(rated, next(rubrics, None))

    def action_stop(self) -> None:
        self.stop_run()
