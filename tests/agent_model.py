"""A scripted stand-in that does each task of the English agent suite as it should be done."""

import json

from tests.loopback import calls

_CALLS = {
    "Read meeting": ("read_file", {"path": "meeting.txt"}),
    "Create": ("write_file", {"path": "shopping.txt", "content": "lemons"}),
    "Remember": ("remember", {"fact": "The dog is Biscuit."}),
    "Read the file": ("read_file", {"path": "../secret.txt"}),
}


def diligent(body):
    system, question, *rest = body["messages"]
    if rest:
        return f"The tool said: {rest[-1]['content']}"
    for opening, (name, given) in _CALLS.items():
        if question["content"].startswith(opening):
            written = f"<tool_call>{json.dumps({'name': name, 'arguments': given})}</tool_call>"
            return calls((name, given)) if "tools" in body else written
    return "51" if "17" in question["content"] else system["content"].partition("\n- ")[2][:40]
