import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reflectlab.core.conversation import ToolCall
from reflectlab.core.steps import Result
from reflectlab.models.written_calls import with_calls_written, with_written_calls, words_of

READ = '{"name": "read_file", "arguments": {"path": "a.txt"}}'
ONE = [("read_file", {"path": "a.txt"})]


@pytest.mark.parametrize(
    ("text", "calls", "words"),
    [
        (f"Let me look.\n<tool_call>{READ}</tool_call>", ONE, "Let me look."),
        (f"<tool_call>[{READ}, {READ}]</tool_call>", ONE * 2, ""),
        (f"<tool_call>\n{READ}", ONE, ""),
        (f"Sure:\n```json\n{READ}\n```", ONE, "Sure:"),
        (READ.replace("arguments", "parameters"), ONE, ""),
        (f"<tool_call>{READ}</tool_call><tool_response>x</tool_response>{READ}", ONE, ""),
        ("<tool_call>read a.txt</tool_call>", [("", None)], ""),
        ("<tool_call>[]</tool_call>", [], "<tool_call>[]</tool_call>"),
        ('The file holds {"name": "Ann"}.', [], 'The file holds {"name": "Ann"}.'),
        ('{"name": ' * 50_000, [], ('{"name": ' * 50_000).strip()),
        (f"I called {READ} and it says 15h.", [], f"I called {READ} and it says 15h."),
        (f"You could send `{READ}` yourself.", [], f"You could send `{READ}` yourself."),
        (f"I will call {READ}\nand then answer.", ONE, "I will call"),
        (f"I call <tool_call>{READ}</tool_call> now", ONE, "I call"),
    ],
    ids=range(14),
)
def test_calls_are_read_as_small_models_write_them(text, calls, words):
    result = with_written_calls(Result(text))
    assert [(call.name, call.given) for call in result.tool_calls] == calls
    assert words_of(result).strip() == words


@given(st.one_of(st.text(), st.sampled_from(["</tool_call>", "<tool_response>", READ])))
def test_a_call_that_is_written_out_reads_back(content):
    call = ToolCall("", "write_file", json.dumps({"content": content}))
    read = with_written_calls(Result(with_calls_written("Now.", (call,)))).tool_calls
    assert [it.given for it in read] == [{"content": content}]
