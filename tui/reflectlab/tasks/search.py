"""Finding tasks by the words in them."""

from collections.abc import Iterable
from functools import cached_property

from reflectlab.checks.folding import folded
from reflectlab.tasks.task import Task


class TaskIndex:
    def __init__(self, tasks: Iterable[Task]) -> None:
        self.tasks = list(tasks)

    def search(self, query: str) -> list[Task]:
        """The tasks whose id, group and prompt hold every word, whatever its case and accents."""
        words = searchable(query).split()
        if not words:
            return list(self.tasks)
        found = self._entries
        for word in words:
            found = [entry for entry in found if word in entry[0]]
        return [task for _, task in found]

    @cached_property
    def _entries(self) -> list[tuple[str, Task]]:
        return [(searchable(f"{task.id} {task.group} {task.prompt}"), task) for task in self.tasks]


def searchable(text: str) -> str:
    # The checker keeps the accent of the Portuguese word "é", which a search has no use for.
    return text.lower() if text.isascii() else folded(text).text.replace("é", "e")
