"""Who is offered the three ways to begin."""

from reflectlab.core.handout_folders import handouts_dir
from reflectlab.core.paths import data_dir, exists
from reflectlab.runs.bench.example import is_example
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.writer import runs_dir
from reflectlab.tasks.store.store import TaskStore


def shows_example(bench_state: BenchState) -> bool:
    """The bench chose it, and not the user or a lesson."""
    chosen = bench_state.selection
    is_unasked = not (chosen.chose_past or chosen.guided or bench_state.live)
    return is_unasked and is_example(bench_state.replaying, bench_state.task)


def has_history() -> bool:
    """Watching a replay leaves none."""
    # Importing the lessons for this path would delay the first screen.
    progress = data_dir() / "lesson-progress.json"
    return any(map(exists, (runs_dir(), handouts_dir(), TaskStore().path, progress)))
