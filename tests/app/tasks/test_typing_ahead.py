import pytest

from reflectlab.app.tasks.editor import EditorScreen
from tests.app.tasks.screen_host import hosting


@pytest.mark.parametrize("answer", ["24", "-4", "Łódź"])
async def test_an_answer_typed_on_the_kind_menu_goes_to_expected(answer):
    async with hosting(EditorScreen) as (app, editor):
        await app.press("?", "tab")
        assert app.focused is editor.form.kind
        await app.press(*answer)
        assert app.screen is editor and editor.form.expected.typed == answer
