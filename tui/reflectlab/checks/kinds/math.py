"""The `math` check: the answer is an expression that is equivalent to the expected one."""

import re
from typing import ClassVar

from reflectlab.checks.kinds.kind import Fit, Key, Reply, quoted
from reflectlab.checks.kinds.value_kind import Reader, ValueKind
from reflectlab.checks.spec import Check
from reflectlab.core.explanations import explain
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.translation import tr, tr_later

_SURE = (
    r"(?<![:\\])\\(?:[dt]?frac|sqrt|pi|infty|cdot|times|pm|circ|left|begin|cup|[lg]eq?|binom"
    r"|log|ln|sin|cos|tan)(?![a-z])|[\w)}]\^[-\w({]|√|\bsqrt\(|^\$[^$]+\$$"
)
_NUMBER = r"-?[\d./]+"
_MAYBE = (
    rf"[(\[]{_NUMBER}(?:, ?{_NUMBER})+[)\]]"
    r"|(?=.*\d[a-z]|.*[a-z] ?[+=] ?-?\d)-?\(?(?:\d+[a-z]?|[a-z])(?: ?[+=] ?-?(?:\d+[a-z]?|[a-z]))+"
)


class Math(ValueKind):
    name = "math"
    may_take_long = True
    other_names = ("maths", "latex", "expression", "wyrazenie", "expressao")
    right_when = tr_later("Right when the answer is equivalent to this expression.")
    remedy = tr_later("Write an expression such as \\sqrt{8} or x^2+1.")
    example = r"\sqrt{8}"
    example_replies = (r"ANSWER: $2\sqrt{2}$", r"ANSWER: $2\sqrt{3}$")
    formats: ClassVar = {
        "en": "Work it out briefly. Then end your reply with a line that starts with ANSWER: "
        "and gives only the result, in LaTeX.",
        "pl": "Rozwiąż to krótko. Na końcu dodaj wiersz, który zaczyna się od ODPOWIEDŹ: "
        "i zawiera tylko wynik, w LaTeX-u.",
        "pt": "Resolva de forma breve. Termine com uma linha que comece com RESPOSTA: "
        "e traga apenas o resultado, em LaTeX.",
    }

    right = explain("math.right", "The expressions are equivalent.")
    wrong = explain("math.wrong", "The answer is not equivalent to the expected one.")

    def read_key(self, typed: str, lang: Lang) -> Key:
        from reflectlab.checks.values.math_spelling import as_latex, open_braces

        if not (latex := as_latex(typed, lang)) or open_braces(latex):
            raise self.refusal(tr("{quote} is not a whole expression.", quote=quoted(typed)))
        return Key(latex, typed.strip())

    def recognise(self, value: str) -> Fit:
        if re.search(_SURE, value):
            return Fit.SURE
        return Fit.MAYBE if re.fullmatch(_MAYBE, value) else Fit.NO

    def reader(self, key: str | None) -> Reader:
        from reflectlab.checks.answer.expressions import read_math

        return read_math

    def standard(self, value: str) -> str:
        from reflectlab.checks.values.math_process import GaveUpError, standard_form

        try:
            return standard_form(value)
        except GaveUpError:
            return value

    def matches(self, check: Check, value: str, key: str) -> bool:
        from reflectlab.checks.values.math_process import equivalent

        return equivalent(key, value)

    def grade(self, check: Check, key: str, reply: Reply) -> Grade:
        from reflectlab.checks.values.math_process import SECONDS, GaveUpError

        try:
            return super().grade(check, key, reply)
        except GaveUpError:
            why = explain(
                "math.gave_up",
                "math-verify failed to compare the expressions within {seconds} s.",
                seconds=SECONDS,
            )
            return Grade.because(Outcome.DOWN, why)


KIND = Math()
