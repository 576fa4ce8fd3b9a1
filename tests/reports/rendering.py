"""A report as one text."""

from reflectlab.reports.export import pieces


def render(subject, format):
    return "".join(pieces(subject, format))
