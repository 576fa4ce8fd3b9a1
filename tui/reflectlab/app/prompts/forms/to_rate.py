"""The form that chooses the replies to rate. It opens on those that were rated last."""

from pathlib import Path

from reflectlab.app.prompts.forms.file_fields import file_fields, file_options
from reflectlab.app.prompts.forms.job_form import (
    Field,
    JobForm,
    NothingNamed,
    Reader,
    line,
    run_name,
)
from reflectlab.app.widgets.path_input import PathInput
from reflectlab.core.paths import is_file
from reflectlab.core.translation import tr, tr_plural
from reflectlab.reports.judges.saved_replies import saved_replies
from reflectlab.runs.log.history import Entry
from reflectlab.runs.log.writer import Warn
from reflectlab.tasks.ratings.queue import RatingQueue, RatingSource
from reflectlab.tasks.ratings.store import RatingStore

Order = tuple[RatingSource, RatingQueue]


class RepliesToRateScreen(JobForm[Order]):
    def __init__(self, shown: Entry | None) -> None:
        """The run on the screen is offered to someone who has rated nothing yet."""
        fields: dict[str, tuple[str, Field]] = {
            "file": (tr("Replies"), PathInput(placeholder=tr("a file or a run"))),
            "reply_from": (tr("Reply column"), line(tr("found by its name"))),
            **file_fields(),
        }
        super().__init__(tr("Rate replies, blind"), fields, {})
        last = RatingSource.last()
        name = last.name or (run_name(shown) if shown else "")
        self.given = last.fields | {"file": name}

    def reader(self) -> Reader[Order]:
        name, options = self.text("file"), file_options(self.text)
        typed = {it: self.text(it) for it in RatingSource.__struct_fields__[1:]}
        if not name:
            raise NothingNamed(
                tr("Name a run, or a file whose rows each have a prompt and a reply.")
            )

        def read(tell: Warn) -> tuple[Order, str]:
            # What is said of a source, such as which arms changed a reply, is not for a rater.
            saved = saved_replies(name, lambda _: None, options=options)
            queue = RatingQueue(saved.tasks, store := RatingStore())
            if store.damage:
                tell(store.damage)
            # The next start may be in another folder, and `last` may be another run.
            run = None if is_file(name) else saved.run
            lasting = run_name(run) if run else str(Path(name).resolve())
            said = tr_plural(
                "{n:,} reply, and you have rated {done:,}.",
                "{n:,} different replies, and you have rated {done:,}.",
                len(queue.tasks),
                done=len(queue.ratings),
            )
            return (RatingSource(lasting, **typed), queue), said

        return read
