"""A list in a sentence, cut short where it is long."""

from collections.abc import Sequence

from reflectlab.core.text import one_line


def first_few(names: Sequence[str], shown: int, longest: int | None = None) -> str:
    """Such as “a, b and 3 more”. With `longest`, each is made one harmless line of that length."""
    listed = ", ".join(one_line(name, longest) if longest else name for name in names[:shown])
    return f"{listed} and {len(names) - shown:,} more" if len(names) > shown else listed
