import re

import pytest

from reflectlab.core.errors import UserError
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.prompts import load_prompts, override_path


def override(text):
    path = override_path("en")
    path.parent.mkdir(parents=True)
    path.write_text(text, encoding="utf-8")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_language_has_the_same_prompts_and_placeholders(lang):
    def shape(prompts):
        return {name: re.findall(r"{\w+}", text) for name, text in prompts.templates.items()}

    assert shape(load_prompts(lang)) == shape(load_prompts("en"))


def test_an_override_replaces_one_prompt_and_values_are_not_filled_again():
    shipped = load_prompts("en")
    override("""review = 'Judge {answer} for {question} in \\boxed{x} or {"a": 1}'""")
    prompts = load_prompts("en")
    filled = prompts.fill("review", answer="{question}", question="Q")
    assert filled == 'Judge {question} for Q in \\boxed{x} or {"a": 1}'
    assert prompts.templates["answer"] == shipped.templates["answer"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("answer = '{question} {expected}'", "no placeholder {expected}"),
        ("review = 'Judge {question}'", "lacks {answer}"),
        ("reveiw = 'x'", "no prompt is called reveiw"),
        ("answer = 3", "must be text"),
        ("answer =", "not valid TOML"),
    ],
)
def test_a_bad_override_is_explained(text, cause):
    override(text)
    with pytest.raises(UserError, match=cause):
        load_prompts("en")
