"""A task's system prompt, earlier turns and prompt, as one text."""

from reflectlab.tasks.task import Task


def earlier_turns(task: Task) -> list[tuple[str, str]]:
    """The role and the text of each message before the prompt."""
    system = [("system", task.system)] if task.system else []
    return [*system, *((turn.role, turn.content) for turn in task.history)]


def transcript(task: Task, prompt: str | None = None) -> str:
    """For someone who has not seen the chat. `prompt` stands in for the task's own."""
    prompt = task.prompt if prompt is None else prompt
    lines = [f"[{role}] {text}" for role, text in earlier_turns(task)]
    return "\n\n".join([*lines, f"[user] {prompt}"]) if lines else prompt
