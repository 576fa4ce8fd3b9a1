"""Where opened handouts keep their files: a folder each, in the data folder."""

from pathlib import Path

from reflectlab.core.paths import data_dir


def handouts_dir() -> Path:
    return data_dir() / "handouts"


def handed_out(pattern: str) -> list[Path]:
    """The files that match in any handout's folder. The one installed last comes last."""
    found = (path for path in handouts_dir().glob(f"*/{pattern}") if path.is_file())
    return sorted(found, key=lambda path: (path.stat().st_mtime_ns, path))
