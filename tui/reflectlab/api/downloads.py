"""Downloads: which built-in models a run lacks. None is fetched without the user's consent."""

from collections.abc import Iterable

from reflectlab.core.errors import UserError
from reflectlab.core.permissions import Power, permissions
from reflectlab.core.settings import BUILT_IN, is_built_in
from reflectlab.core.translation import tr
from reflectlab.models.builtin.catalogue import Source, engine_problem, locate, size_text


def not_yet_downloaded(names: Iterable[str]) -> list[Source]:
    models = list(dict.fromkeys(filter(is_built_in, names)))
    if models:
        permissions().require(Power.SERVERS)
    if models and (problem := engine_problem()):
        raise UserError(str(problem))
    sources = [locate(model.removeprefix(BUILT_IN)) for model in models]
    return [source for source in sources if source.missing]


def refuse_unless_downloaded(names: Iterable[str]) -> None:
    """For a form of the app, which has a screen of its own for downloading."""
    for source in not_yet_downloaded(names):
        raise UserError(
            tr("{model} is not downloaded yet. Press b on the bench to get it.", model=source.name)
        )


def consent_needed(source: Source) -> UserError:
    if not source.offer:
        return UserError(
            tr("{model} is not downloaded yet. Add --yes to download it.", model=source.name)
        )
    return UserError(
        tr(
            "{model} is not downloaded yet. Add --yes to download it ({size}).",
            model=source.name,
            size=size_text(source.offer.download),
        )
    )
