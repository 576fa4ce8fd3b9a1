"""Branches of a run as a tree, to open one or to compare two."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from reflectlab.app.bench.branch_labels import (
    track_name,
    track_outcomes,
    track_tokens,
)
from reflectlab.app.bench.side_by_side import CompareScreen
from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.translation import tr, tr_later
from reflectlab.runs.log.tree import RunTree, Track

_DEEPEST_INDENT = 8
_TOKENS_WIDTH = 23


class BranchesScreen(Screen[Track | None]):
    BINDINGS = [
        Binding(
            "enter", "open", tr_later("Open"), tooltip=tr_later("Put this branch on the bench")
        ),
        Binding(
            "space",
            "mark",
            tr_later("Mark"),
            tooltip=tr_later("Make this the branch that others are compared with"),
        ),
        Binding(
            "c",
            "compare",
            tr_later("Compare"),
            tooltip=tr_later("Compare this branch with the marked one"),
        ),
        Binding("escape", "dismiss", tr_later("Back"), tooltip=tr_later("Go back to the bench")),
    ]

    def __init__(self, tree: RunTree, current: Track) -> None:
        super().__init__()
        self._tree = tree
        self._marked = current
        self._depths = {track: depth for depth, track in tree.tracks(current)}
        self._outcomes_width = max(track_outcomes(tree, it).cell_length for it in self._depths)
        self.rows = RowList(self._describe)

    def compose(self) -> ComposeResult:
        yield Static(
            tr("Branches · enter opens · ◆ is marked · a fork counts only the tokens it added"),
            classes="bar",
        )
        yield self.rows
        yield KeyBar()

    def on_mount(self) -> None:
        tracks = list(self._depths)
        self.rows.show(tracks, tracks.index(self._marked))

    def _describe(self, track: Track) -> Content:
        tree, depth = self._tree, min(self._depths[track], _DEEPEST_INDENT)
        width = max(20, min(self.rows.size.width - self._outcomes_width - _TOKENS_WIDTH, 60))
        name = Content.assemble(
            ("◆ " if track == self._marked else "  ", "$text-primary"),
            (f"{'  ' * (depth - 1)}└ " if depth else "", MUTED),
            track_name(tree, track),
        )
        own = [call for call in tree.calls(track) if call.branch == track.branch]
        return Content.assemble(
            name.truncate(width, ellipsis=True, pad=True),
            " ",
            track_outcomes(tree, track).truncate(self._outcomes_width, ellipsis=True, pad=True),
            (f" {track_tokens(own)}", MUTED),
        )

    @on(RowList.Selected)
    def action_open(self) -> None:
        if self.is_active:
            self.dismiss(self.rows.current)

    def action_mark(self) -> None:
        self._marked = self.rows.current or self._marked
        self.rows.refresh()

    def action_compare(self) -> None:
        track = self.rows.current or self._marked
        fork = self._tree.forks.get(track.branch)
        other = Track(fork.parent, fork.arm) if fork and track == self._marked else self._marked
        if other == track:
            self.notify(tr("Move to another branch first. An edit, a fork or the key a makes one."))
        else:
            self.app.push_screen(CompareScreen(self._tree, other, track))
