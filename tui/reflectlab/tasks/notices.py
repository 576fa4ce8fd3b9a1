"""Notices: the tasks of the `sms` suite, and a user's own that are made like them."""

from reflectlab.tasks.task import Task

_FACTS = {"date", "start", "end", "ticket", "branches"}


def is_notice(task: Task) -> bool:
    """A `facts` check may be of a recipe or a meeting, so the facts' names must be the suite's."""
    names = {fact.name.lower() for fact in task.check.facts or ()}
    return "ticket" in names and names <= _FACTS
