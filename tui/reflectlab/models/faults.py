"""Each way that a server fails, as a plain sentence on the cause and the remedy."""

import re
from contextlib import suppress

import msgspec

from reflectlab.core.outcomes import Outcome
from reflectlab.core.text import one_line

_WINDOW = re.compile(r"context|max_model_len|model length|prompt|input", re.IGNORECASE)
_TOO_MUCH = re.compile(
    r"exceed|too (long|large|many)|(greater|longer|larger) than|maximum context length is|at most"
    r"|must be (less|<)|overflow|not enough",
    re.IGNORECASE,
)
_OF_THE_MACHINE = re.compile(
    r"memory|resources|(fail|error)\w* (to )?load|deadline|quota", re.IGNORECASE
)
_NAMES_THE_LIMIT = re.compile(r"max_(completion_)?tokens|(output|completion)\b", re.IGNORECASE)
_NAMES_TOOLS = re.compile(r"\btool(s|[ _-](choice|call|use))|function.call", re.IGNORECASE)

PROMPT_TOO_LONG = (
    "The prompt does not fit the model's window. Restart the server with a larger one, "
    "or lower --max-tokens so that earlier replies leave room."
)


class ServerFault(Exception):
    """A call that gave no whole reply."""

    def __init__(
        self,
        message: str,
        *,
        outcome: Outcome = Outcome.DOWN,
        passing: bool = False,
        asked_wait: float | None = None,
        status: int | None = None,
        said: str = "",
        lost_contact: bool = False,
    ) -> None:
        super().__init__(message)
        self.outcome = outcome
        self.passing = passing
        """Trying again may help."""
        self.asked_wait = asked_wait
        """The server is loading, or asked for a pause of this many seconds."""
        self.status = status
        self.said = said
        self.lost_contact = lost_contact

    @property
    def blames_limit(self) -> bool:
        """The prompt might fit if less room were asked for the reply."""
        refused = self.outcome is Outcome.CUT_OFF or self.status in (400, 422)
        return refused and all(it.search(self.said) for it in (_NAMES_THE_LIMIT, _TOO_MUCH))

    @property
    def blames_tools(self) -> bool:
        refused = self.outcome is Outcome.DOWN and self.status in (400, 404, 422, 500, 501)
        return refused and bool(_NAMES_TOOLS.search(self.said))


class ModelChanged(ServerFault):
    def __init__(self, then: str, now: str) -> None:
        super().__init__(
            f"The server had {one_line(then)}, and now has {one_line(now)}. "
            "Serve the same model again, or start a new run."
        )


def unreachable(host: str, cause: str) -> ServerFault:
    return ServerFault(
        f"Cannot connect to {host}: {cause}. Start the server, or check the address.", passing=True
    )


def broken_off(host: str) -> ServerFault:
    return ServerFault(
        f"The connection to {host} broke. See whether the server is still up, and retry.",
        passing=True,
        lost_contact=True,
    )


def stalled(seconds: float) -> ServerFault:
    return ServerFault(
        f"The server sent nothing for {seconds:g} s. Retry, or raise --timeout if it is that slow.",
        lost_contact=True,
    )


def unfinished() -> ServerFault:
    return ServerFault(
        "The stream ended with no finish reason, so the reply may not be whole. "
        "See the server's log, and retry."
    )


def not_an_api(what: str) -> ServerFault:
    return ServerFault(
        f"The server sent {what} instead of a model's reply. "
        "Check that the address is that of an OpenAI-style API, usually ending in /v1."
    )


def broken_json() -> ServerFault:
    return ServerFault("The server sent broken JSON. See its log, or any proxy's, and retry.")


def error_event(error: object, key: str | None) -> ServerFault:
    said = _quote(error, key)
    if _says_too_long(said):
        return _too_long(said, None)
    return ServerFault(f"The server failed while replying: “{said}”. See its log, and retry.")


def refusal(status: int, body: bytes, retry_after: float | None, key: str | None) -> ServerFault:
    text = body.decode("utf-8", "replace")
    content: object = "" if text.lstrip().startswith("<") else text
    with suppress(msgspec.DecodeError, RecursionError):
        content = msgspec.json.decode(text)
    said = _quote(content, key)
    if status == 413 or (status in (400, 422, 500) and _says_too_long(said)):
        return _too_long(said, status)
    loading = status == 503 and "loading" in said.lower() and not _OF_THE_MACHINE.search(said)
    cause, remedy = _explain(status, loading)
    # A server may echo part of a key that it refuses.
    quoted = f": “{said}”" if said and status not in (401, 403) else ""
    return ServerFault(
        f"{cause} (HTTP {status}){quoted}. {remedy}",
        passing=status in (408, 429) or (status >= 500 and status != 501),
        asked_wait=retry_after or (1.0 if loading else None),
        status=status,
        said=said,
    )


def _explain(status: int, loading: bool) -> tuple[str, str]:
    if loading:
        return "The server is still loading its model", "Retry when it has finished."
    if status in (401, 403):
        return "The server wants a valid API key", "Give it in REFLECTLAB_API_KEY."
    if status == 404:
        return "The server has no such model or path", "Check --model and the address."
    if status == 429:
        return "The server has too many requests", "Wait, or lower --concurrency."
    if status >= 500:
        return "The server failed", "See its log, and retry."
    if status < 400:
        return "The server redirects elsewhere", "Give its final address as --base-url."
    return "The server refused the request", "Change the setting that it names."


def _says_too_long(said: str) -> bool:
    return bool(
        _WINDOW.search(said) and _TOO_MUCH.search(said) and not _OF_THE_MACHINE.search(said)
    )


def _too_long(said: str, status: int | None) -> ServerFault:
    return ServerFault(PROMPT_TOO_LONG, outcome=Outcome.CUT_OFF, status=status, said=said)


def _quote(error: object, key: str | None) -> str:
    """The sentence inside an error body, however the server wraps it."""
    while isinstance(error, dict) and (
        inner := error.get("error") or error.get("message") or error.get("detail")
    ):
        error = inner
    said = str(error)
    return one_line(said.replace(key, "[key]") if key else said, 300).rstrip(".")
