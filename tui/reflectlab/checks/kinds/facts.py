"""The `facts` check: a short message keeps every listed fact within its word limit."""

import re

from reflectlab.checks.kinds.kind import (
    CheckKind,
    Extra,
    Key,
    Reply,
)
from reflectlab.checks.spec import Check
from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Grade
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later, tr_plural


def _read_word_limit(typed: object) -> int | None:
    if typed is None or type(typed) is int:
        return typed
    if whole := re.fullmatch(r"(\d{1,9})(?:[.,]0{1,2})?", str(typed).strip()):
        return int(whole[1])
    raise UserError(
        tr(
            "The word limit “{limit}” is not a whole number. "
            "Write one such as 20, or leave it out.",
            limit=one_line(str(typed), 20),
        )
    )


class Facts(CheckKind):
    name = "facts"
    other_names = ("fakty", "fatos")
    right_when = tr_later("Right when the reply has every fact, within the word limit.")
    remedy = tr_later("Add one, such as “start: 01:45”.")
    example = "start: 01:45; ticket: INC-48213"
    example_replies = ("Down from 01:45, see INC-48213.", "Down from 01:45.")
    lists_facts = grades_empty_reply = True
    extras = (
        Extra(
            name="max_words",
            label=tr_later("Max words"),
            placeholder=tr_later("no limit"),
            help=tr_later("the longest reply that passes a `facts` check"),
            metavar="N",
            example="20",
            read=_read_word_limit,
        ),
        Extra(
            name="decoys",
            label=tr_later("Decoys"),
            placeholder=tr_later("Optional: what it should leave out:\nold date: 2 May 2027"),
            help=tr_later(
                "what a `facts` check should not find, written as its --expected is: "
                "'start: 01:45; ticket: INC-48213'"
            ),
            metavar="FACTS",
            example="old date: 2 May 2027",
            lists_facts=True,
        ),
    )

    def key(self, check: Check, lang: Lang) -> Key:
        if not check.facts:
            raise self.refusal(tr("The check lists no facts."))
        listed = str(check.value)
        return Key(listed, listed)

    def settle(self, check: Check, lang: Lang) -> Check:
        from reflectlab.checks.kinds.fact_finding.listed import settle_facts

        self.key(check, lang)
        return settle_facts(check, lang)

    def brief(self, check: Check) -> str:
        return tr_plural("{n:,} fact", "{n:,} facts", len(check.facts))

    def describe(self, check: Check, key: str) -> str:
        if check.max_words is None:
            return self.brief(check)
        limit = tr_plural("at most {n:,} word", "at most {n:,} words", check.max_words)
        return f"{self.brief(check)} · {limit}"

    def grade(self, check: Check, key: str, reply: Reply) -> Grade:
        from reflectlab.checks.kinds.fact_finding.grading import grade_facts

        return grade_facts(check, reply.text, reply.lang)


KIND = Facts()
