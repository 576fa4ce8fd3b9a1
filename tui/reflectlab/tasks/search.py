"""Finding tasks by the words in them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from reflectlab.tasks.task import Task

_ACCENTS = re.compile("[\u0300-\u036f]")


class TaskIndex:
    def __init__(self, tasks: Iterable[Task]) -> None:
        self.tasks = list(tasks)

    def search(self, query: str) -> list[Task]:
        """The tasks whose id, group and prompt hold every word, whatever its case and accents."""
        words = _fold(query).split()
        if not words:
            return list(self.tasks)
        found = self._entries
        for word in words:
            found = [entry for entry in found if word in entry[0]]
        return [task for _, task in found]

    @cached_property
    def _entries(self) -> list[tuple[str, Task]]:
        return [(_fold(f"{task.id} {task.group} {task.prompt}"), task) for task in self.tasks]


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).replace("ł", "l")
