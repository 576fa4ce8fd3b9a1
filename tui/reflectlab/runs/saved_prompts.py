"""Keeping a prompt that a search tried, so that a later run can name it."""

from reflectlab.core.errors import UserError
from reflectlab.core.files import read_text, replace_file
from reflectlab.core.text import one_line
from reflectlab.patterns.trials import CHECK
from reflectlab.runs.report.search_report import SearchReport
from reflectlab.tasks.instructions import INSTRUCTIONS


def save_prompt(report: SearchReport, prompt: str | None, name: str) -> str:
    """Saves the check's winner unless told which, and says what was done."""
    if not (prompt := prompt or report.winners.get(CHECK)):
        raise UserError(
            "There is no winner to save, because training is not complete. "
            f"Finish it with: reflectlab run --resume {one_line(report.header.id)}"
        )
    if prompt not in report.texts:
        raise UserError(f"This run has no “{one_line(prompt)}”. It has {', '.join(report.texts)}.")
    path, text, kept = INSTRUCTIONS.path_of(name, report.lang), report.texts[prompt], ""
    if path.is_file() and read_text(path).strip() != text.strip():
        replace_file(spare := path.with_suffix(".bak"), path.read_bytes())
        kept = f" The prompt that had that name is in {spare}."
    INSTRUCTIONS.save(name, report.lang, text)
    lang = "" if report.lang == "en" else f" --lang {report.lang}"
    return f"Saved {prompt} in {path}.{kept} To use it, add: --prompt {name.strip().lower()}{lang}"
