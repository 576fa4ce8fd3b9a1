"""Opening a handout: what is done, said and asked, on the command line and in the app alike."""

import os
from pathlib import Path

from reflectlab.core.config import load_config, pin_handout_servers, save_config
from reflectlab.core.translation import tr
from reflectlab.handouts import archive, installing, summary
from reflectlab.handouts.contents import name_of
from reflectlab.handouts.server import Server, in_use, straying_key, with_server


class ServerOffer:
    """The server that a handout names. It is used only if the learner says so."""

    def __init__(self, server: Server) -> None:
        self.server, self._config = server, load_config()
        self.straying_key = straying_key(self._config, server, os.environ)

    @property
    def is_saved(self) -> bool:
        return in_use(self._config, {}) == in_use(with_server(self._config, self.server), {})

    def consequences(self) -> list[str]:
        lines = [tr("Your tasks and prompts would be sent there.")]
        if saved := in_use(self._config, {}):
            lines.append(tr("It would replace your saved choice: {saved}.", saved=", ".join(saved)))
        if self.server.url in self._config.choices.keys:
            lines.append(tr("It would get the API key that you saved for this very address."))
        lines.append(
            tr("An API key in REFLECTLAB_API_KEY goes there only if you name the server yourself.")
        )
        return lines

    def accept(self) -> list[str]:
        """Gives what to tell the learner."""
        # The question may have stood for long, while the app saved something else.
        save_config(config := with_server(load_config(), self.server))
        lines = [tr("Saved. To choose another, press m in the app.")]
        if (used := in_use(config, os.environ)) != in_use(config, {}):
            lines.append(
                tr("Your REFLECTLAB_ variables come first, and give: {used}.", used=", ".join(used))
            )
        return lines


class Opening:
    """All that can be refused is refused here, before anything is installed."""

    def __init__(self, path: Path) -> None:
        self.handout = archive.read_handout(path if path.exists() else archive.with_suffix(path))
        self.offer = ServerOffer(self.handout.server) if self.handout.server else None
        self.planned = installing.plan(self.handout)
        self._prompt_changes = list(summary.prompt_changes(self.planned))
        self._done = False

    def install(self) -> None:
        pin_handout_servers()
        self.planned, self._done = installing.install(self.handout), True

    def contents(self) -> list[str]:
        return [tr("“{title}” holds:", title=self.handout.title), *summary.contents(self.handout)]

    def changes(self) -> list[str]:
        planned, lines = self.planned, []
        if planned.is_update:
            lines.append(tr("You have opened this handout, or another version of it, before."))
        elif planned.name != name_of(self.handout.title):
            lines.append(
                tr(
                    "Another handout has this title. Both are kept, and this is {name}.",
                    name=planned.name,
                )
            )
        outcome = summary.outcome(planned, done=self._done)
        return [*lines, outcome, *summary.clashes(planned), *self._prompt_changes]

    def notice(self) -> str:
        """For the app, which goes on to show what it holds."""
        return " ".join([tr("Opened “{title}”.", title=self.handout.title), *self.changes()])
