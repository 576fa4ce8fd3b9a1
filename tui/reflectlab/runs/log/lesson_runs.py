"""The runs that a lesson can open: recordings, and the teacher's own."""

from reflectlab.runs.log.history import Entry, own_runs, recordings
from reflectlab.runs.log.writer import runs_dir


def named_run(name: str) -> Entry | None:
    """By its file's name. A recording comes first, unless it was packed from the user's own run."""
    recorded = next((it for it in recordings() if it.path.stem == name), None)
    if not any(path.stem == name for path in runs_dir().glob("*.jsonl")):
        return recorded
    own = next((it for it in own_runs() if it.path.stem == name), None)
    if recorded and not (own and own.header.started == recorded.header.started):
        return recorded
    return own
