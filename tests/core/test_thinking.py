import pytest
from hypothesis import given
from hypothesis import strategies as st

from reflectlab.core.thinking import ThinkingSplitter, split_thinking


@pytest.mark.parametrize(
    ("reply", "text", "thinking"),
    [
        ("<think>hm</think>5", "5", "hm"),
        ("hm</think>5", "5", "hm"),
        ("5<think>or 6", "5", "or 6"),
        ("[THINK]a[/THINK]b<Thinking>c</Thinking>d", "bd", "ac"),
        ("the `<think>` tag", "the `<think>` tag", ""),
        ("1 < 2 and <thin", "1 < 2 and <thin", ""),
    ],
)
def test_thinking_is_set_apart(reply, text, thinking):
    assert split_thinking(reply) == (text, thinking)


@given(
    st.lists(st.sampled_from(["<think>", "</think>", "[think]", "<", "[", "`", "a", "<th", "\n"])),
    st.integers(1, 9),
)
def test_where_chunks_end_makes_no_difference(parts, size):
    reply, splitter = "".join(parts), ThinkingSplitter()
    for start in range(0, len(reply), size):
        splitter.feed(reply[start : start + size])
    splitter.finish()
    assert (splitter.text, splitter.thinking) == split_thinking(reply)
