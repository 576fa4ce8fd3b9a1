"""Pages: templates filled in the reader's language, and the files that they load."""

import re
from functools import cache
from importlib import resources
from pathlib import Path

import jinja2
from aiohttp import web

from reflectlab.classroom.web.texts import TEXTS
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.translation import (
    current_language,
    in_language,
    language_code,
    offered_languages,
    tr,
)

_HERE = Path(__file__).parent
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_OF_TEXTUAL_SERVE = {
    "textual.js": "js/textual.js",
    "xterm.css": "css/xterm.css",
    "mono.ttf": "fonts/RobotoMono-VariableFont_wght.ttf",
    "italic.ttf": "fonts/RobotoMono-Italic-VariableFont_wght.ttf",
}
_OURS = ("class.css", "socket.js", "menu.js", "seat.js", "touch.js", "files.js", "votes.js")
# Windows would look these up in its registry, where scripts are often plain text.
_TYPES = {"js": "text/javascript", "css": "text/css", "ttf": "font/ttf"}


@cache
def languages() -> dict[str, str]:
    names = {str(code): name for code, name in LANGUAGES.items()}
    return {code: names.get(code, code) for code in offered_languages()}


def language_of(request: web.Request, chosen: str | None = None) -> str:
    """The chosen one, else the browser's, else the teacher's."""
    wanted = [chosen or "", *request.headers.get("Accept-Language", "").split(",")]
    codes = (language_code(it.strip()) for it in wanted)
    return next((it for it in codes if it in languages()), current_language())


def render(template: str, lang: str, **values: object) -> str:
    with in_language(lang):
        return _TEMPLATES.get_template(f"{template}.html.jinja").render(
            lang=lang, tr=tr, text=lambda name: tr(TEXTS[name]), **values
        )


def page(template: str, lang: str, status: int = 200, **values: object) -> web.Response:
    text = render(template, lang, **values)
    return web.Response(text=text, status=status, content_type="text/html")


async def static_file(request: web.Request) -> web.Response:
    if (name := request.match_info["name"]) not in (*_OURS, *_OF_TEXTUAL_SERVE):
        raise web.HTTPNotFound
    headers = {"Cache-Control": "max-age=3600"} if name in _OF_TEXTUAL_SERVE else None
    kind = _TYPES[name.partition(".")[2]]
    return web.Response(body=_content(name), content_type=kind, headers=headers)


@cache
def _content(name: str) -> bytes:
    if name in _OURS:
        return (_HERE / "static" / name).read_bytes()
    content = (resources.files("textual_serve") / "static" / _OF_TEXTUAL_SERVE[name]).read_bytes()
    # Its script keeps the terminal to itself, and connects only once. Ours takes over there.
    return re.sub(rb"\|\|(\w+)\.connect\(\)", rb"||takeTerminal(\1)", content)
