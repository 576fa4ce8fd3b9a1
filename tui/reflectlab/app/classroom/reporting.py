"""Reporting: a seat tells the teacher what its learner is doing, and goes where it is sent."""

from typing import Literal

from reflectlab.app.app import ReflectApp
from reflectlab.app.classroom.following import Follower, is_writing
from reflectlab.app.widgets.top_bar import active_tab
from reflectlab.classroom.link import Link
from reflectlab.classroom.progress.messages import Activity, GoTo
from reflectlab.core.steps import Result

_SECONDS_BETWEEN_LOOKS = 1


def report_to_teacher(app: ReflectApp, link: Link) -> None:
    """Call it once, in the running app."""
    follower, told = Follower(app, link), None

    def look() -> None:
        nonlocal told
        if (activity := _activity(app)) != told:
            link.send(told := activity)
        follower.go_when_free()

    link.on(GoTo, follower.take)
    look()
    app.set_interval(_SECONDS_BETWEEN_LOOKS, look)


def _failure(result: Result | None) -> Literal["model", "tokens"] | None:
    if not (result and result.is_down):
        return None
    reasons = result.fault.reasons if result.fault else ()
    return "tokens" if any(it.code == "class.no_tokens" for it in reasons) else "model"


def _activity(app: ReflectApp) -> Activity:
    state = app.bench.view.state
    last = state.calls[-1].result if state.calls else None
    return Activity(
        tab=active_tab(app),
        in_lesson=app.lesson_runner is not None,
        writing=is_writing(app),
        waiting=state.is_streaming,
        failed=_failure(last),
    )
