"""The table of learners, from a folder of their handouts."""

from collections.abc import Iterator
from pathlib import Path

from textual.content import Content

from reflectlab.app.classroom.table_screen import BETWEEN, EXPORT, OPEN, TableScreen
from reflectlab.app.widgets.badges import DOUBTFUL, MUTED
from reflectlab.classroom.progress.collecting import Collection
from reflectlab.classroom.progress.row import Row
from reflectlab.core.text import first_few, one_line
from reflectlab.core.translation import tr, tr_plural


class CollectedScreen(TableScreen):
    BINDINGS = [OPEN, EXPORT]

    def __init__(self, collection: Collection, folder: Path) -> None:
        super().__init__()
        self._collection, self._folder = collection, folder

    def current_rows(self) -> list[Row]:
        return self._collection.rows

    def summary_lines(self) -> list[Content]:
        count = tr_plural("{n:,} learner", "{n:,} learners", len(self._collection.rows))
        folder = Content.styled(one_line(str(self._folder)), MUTED)
        lines = [BETWEEN.join([Content.styled(count, "bold"), folder])]
        if names := first_few(list(self._collection.unreadable), 3, 60):
            lines.append(Content.styled(tr("Could not be read: {files}", files=names), DOUBTFUL))
        return lines

    def facts_of(self, row: Row) -> Iterator[Content]:
        yield Content.styled(first_few(row.files[::-1], 2, 40), MUTED)
