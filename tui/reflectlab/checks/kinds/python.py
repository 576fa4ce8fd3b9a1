"""The `python` check: the reply's code passes the visible and the hidden tests in the sandbox."""

from typing import TYPE_CHECKING, ClassVar

from reflectlab.checks.kinds.kind import CheckKind, Extra, Key, Reply
from reflectlab.checks.sandbox.available import AVAILABLE
from reflectlab.checks.spec import Check
from reflectlab.core.errors import UserError
from reflectlab.core.explanations import Explanation, explain, explain_plural
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later, tr_plural

if TYPE_CHECKING:
    from reflectlab.checks.sandbox.testing import Tested

_REMEDY = tr_later("Write tests such as assert add(2, 3) == 5.")
_MOST_FAILURES_TOLD = 3
_ONLY_HIDDEN_FAIL: dict[Lang, str] = {
    "en": "The visible tests pass, but a hidden test fails. Check each rule in the task.",
    "pl": "Jawne testy przechodzą, ale ukryty test nie. Sprawdź każdą regułę z zadania.",
    "pt": "Os testes visíveis passam, mas um teste oculto falha. Confira cada regra da tarefa.",
}
_NO_CODE: dict[Lang, str] = {
    "en": "The reply has no Python code to test.",
    "pl": "W odpowiedzi nie ma kodu w Pythonie do przetestowania.",
    "pt": "A resposta não tem código Python para testar.",
}


def _as_code(typed: object) -> str:
    """A file may also have tests as a list of lines."""
    from textwrap import dedent

    if isinstance(typed, list | tuple) and all(isinstance(line, str) for line in typed):
        typed = "\n".join(typed)
    if not isinstance(typed, str):
        raise UserError(f"{tr('The tests are not text.')} {tr(_REMEDY)}")
    return dedent(typed.replace("\r\n", "\n")).strip()


class Python(CheckKind):
    name = "python"
    may_take_long = True
    other_names = ("code", "kod", "codigo")
    right_when = tr_later("Right when the reply's code passes these tests and the hidden ones.")
    remedy = _REMEDY
    example = "assert add(2, 3) == 5"
    example_replies = ("def add(a, b): return a + b", "def add(a, b): return a - b")
    key_is_code = True
    reads_a_value = True
    formats: ClassVar = {
        "en": f"Give the complete code in one Python code block, with no examples. "
        f"{AVAILABLE['en']}",
        "pl": f"Podaj cały kod w jednym bloku kodu Pythona, bez przykładów. {AVAILABLE['pl']}",
        "pt": f"Dê o código completo em um único bloco de código Python, sem exemplos. "
        f"{AVAILABLE['pt']}",
    }
    extras = (
        Extra(
            name="hidden",
            label=tr_later("Hidden tests"),
            placeholder=tr_later("Tests that the model never sees"),
            help=tr_later("more tests for a python check, which the model never sees"),
            metavar="CODE",
            example="assert add(-1, 1) == 0",
            read=_as_code,
        ),
    )

    def key(self, check: Check, lang: Lang) -> Key:
        tests = self._tests(check.expected)
        if check.hidden is not None:
            self._tests(check.hidden, earlier=tests)
        return Key(tests, tests)

    def _tests(self, typed: object, earlier: str = "") -> str:
        from reflectlab.checks.sandbox.cases import cases_of
        from reflectlab.checks.sandbox.syntax import LONGEST_CODE, UNREADABLE, global_names

        if len(tests := _as_code(typed)) > LONGEST_CODE:
            raise self.refusal(
                tr("The tests are over {most:,} characters long.", most=LONGEST_CODE)
            )
        try:
            cases = cases_of(tests, earlier)
        except UNREADABLE as error:
            cause = tr(
                "Line {line} of the tests is not valid Python: {cause}.",
                line=getattr(error, "lineno", None) or 1,
                cause=one_line(getattr(error, "msg", None) or type(error).__name__),
            )
            raise self.refusal(cause) from None
        read, bound = global_names(tests)
        if not (read - bound and any(case.is_test for case in cases)):
            raise self.refusal(tr("No assert tries the reply's code, so any code would pass."))
        return tests

    def describe(self, check: Check, key: str) -> str:
        from reflectlab.checks.sandbox.cases import cases_of

        cases = cases_of(key) + cases_of(_as_code(check.hidden or ""), key)
        count = sum(case.is_test for case in cases)
        return tr_plural("code that passes {n} test", "code that passes {n} tests", count)

    def read_value(self, check: Check, reply: Reply) -> str | None:
        from reflectlab.checks.sandbox.solution import definitions_in, standard_form

        return standard_form(definitions_in(reply.text, reply.prompt)) or None

    def grade(self, check: Check, key: str, reply: Reply) -> Grade:
        from reflectlab.checks.sandbox.session import SandboxDownError
        from reflectlab.checks.sandbox.solution import given_in, solution_in
        from reflectlab.checks.sandbox.testing import names_tested, run_tests

        hidden = _as_code(check.hidden or "")
        given = given_in(reply.prompt)
        solution = solution_in(reply.text, given, names_tested(key, hidden, given))
        if solution is None:
            why = explain("python.no_code", "The reply has no Python code.")
            return Grade.because(Outcome.NO_ANSWER, why, feedback=_NO_CODE[reply.lang])
        try:
            tested = run_tests(solution.code, given, key, hidden)
        except SandboxDownError as error:
            why = explain("python.down", "The sandbox failed: {cause}", cause=one_line(str(error)))
            return Grade.because(Outcome.DOWN, why)
        if tested.gap:
            why = explain(
                "python.gap",
                "The sandbox lacks something that Python has: {cause}",
                cause=one_line(tested.gap, 200),
            )
            return Grade.because(Outcome.DOWN, why, span=solution.span)
        passed = sum(test.passed for test in tested.tests)
        right = passed == len(tested.tests)
        return Grade.because(
            Outcome.RIGHT if right else Outcome.WRONG,
            _why(tested, passed),
            span=solution.span,
            tests=tested.tests,
            part_score=passed / len(tested.tests),
            feedback=None if right else _feedback(tested, reply.lang),
        )


def _why(tested: "Tested", passed: int) -> Explanation:
    count = len(tested.tests)
    if tested.load_error:
        cause = one_line(tested.load_error, 200)
        return explain("python.broken", "The code does not run: {cause}", cause=cause)
    if passed == count:
        return explain_plural("python.right", "The test passes.", "All {n} tests pass.", count)
    return explain_plural(
        "python.wrong",
        "The code passes {passed} of {n} test.",
        "The code passes {passed} of {n} tests.",
        count,
        passed=passed,
    )


def _feedback(tested: "Tested", lang: Lang) -> str:
    """Visible tests run first, so nothing that they show can come from a hidden one."""
    if tested.load_error:
        return tested.load_error
    failures: dict[str, str] = {}
    for test in tested.tests:
        if not test.passed and not test.hidden:
            failures.setdefault(test.error, f"{test.source[:1000]}\n{test.error}")
    return "\n\n".join([*failures.values()][:_MOST_FAILURES_TOLD]) or _ONLY_HIDDEN_FAIL[lang]


KIND = Python()
