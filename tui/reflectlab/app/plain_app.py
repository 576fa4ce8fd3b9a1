"""An app whose notifications are always plain text."""

from textual.app import App
from textual.notifications import SeverityLevel

from reflectlab.core.text import harmless


class PlainApp(App[None]):
    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Most of them quote a user, a model or a file, and a widget asks for markup by default."""
        super().notify(
            harmless(message), title=title, severity=severity, timeout=timeout, markup=False
        )
