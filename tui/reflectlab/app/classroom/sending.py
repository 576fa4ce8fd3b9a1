"""Choosing where to send everyone."""

from collections.abc import Sequence

from textual.content import Content

from reflectlab.app.bench.pickers import Picker, matching
from reflectlab.classroom.progress.live_class import LiveClass
from reflectlab.classroom.progress.places import Place
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr

_LABEL_WIDTH = 18


class PlacePicker(Picker[Place, Place]):
    CSS_PATH = "../bench/pickers.tcss"

    def __init__(self, places: Sequence[Place], live: LiveClass) -> None:
        super().__init__(tr("Send everyone to a task or a lesson"))
        stop = Place(tr("Nowhere"), tr("Stop sending those who come late"))
        self._places = [places[0], stop, *places[1:]] if live.notes.sent_to else list(places)
        self._has_model = live.shared.info is not None

    def on_mount(self) -> None:
        self.query_one(".picker").border_subtitle = tr("↑↓ choose · enter send · esc close")
        self.rows.show(self._places)

    def search(self, query: str) -> Sequence[Place]:
        """A label that is just what was typed comes first, so that “lesson 2” finds lesson 2."""
        words = set(query.casefold().split())
        found = matching(query, self._places, lambda it: f"{it.label} {it.title}")
        return sorted(found, key=lambda it: not words <= set(it.label.casefold().split()))

    def describe(self, item: Place) -> Content:
        label = Content.styled(one_line(item.label), "$text-primary")
        fitted = label.truncate(_LABEL_WIDTH, ellipsis=True, pad=True)
        return Content.assemble(fitted, " ", one_line(item.title))

    def preview(self, item: Place) -> str:
        if not (item.task or item.lesson):
            return item.title
        if item.task and item.is_own and not self._has_model:
            return tr(
                "This class has no model, so learners can read your task but may get no answer. "
                "To send your run of it too, make a lesson of it."
            )
        return tr(
            "Everyone goes there now, and so does whoever joins later. "
            "A learner who is typing goes when they have finished."
        )

    def choice(self, item: Place) -> Place:
        return item
