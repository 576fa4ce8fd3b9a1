"""A scripted stand-in that proposes, shortens notices and judges, by rules that tests know."""

import json
import math
import re

from tests.loopback import Raw, counts, event

ALL, NO_TICKET, WORDY = "Keep ALL the facts.", "Be CHARMING about it.", "Say EVERYTHING twice."
PROPOSALS = (NO_TICKET, ALL, WORDY)
SMALL = ("--variants", 3, "--best-of", 2, "--few-shot", 1)
_NOTICE = re.compile(r"Work on (\d+ May 2027) from 01:00 to 02:00 at 77 branches, ticket (INC-\d+)")


def example(number, group, month="May"):
    day, ticket = f"{number} {month} 2027", f"INC-{number + 5000}"
    facts = [
        {"name": "date", "kind": "date", "value": day},
        {"name": "start", "kind": "time", "value": "01:00"},
        {"name": "end", "kind": "time", "value": "02:00"},
        {"name": "ticket", "kind": "text", "value": ticket},
        {"name": "branches", "kind": "number", "value": 77},
    ]
    return {
        "id": f"n{number}",
        "prompt": f"Work on {day} from 01:00 to 02:00 at 77 branches, ticket {ticket}. Sorry.",
        "group": group,
        "check": {"kind": "facts", "expected": facts, "max_words": 12},
    }


def rows_file(folder, rows, name="rows.jsonl"):
    path = folder / name
    path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    return str(path)


def examples_file(folder, training=range(10, 13), unseen=range(20, 26)):
    rows = [example(n, "training") for n in training] + [example(n, "unseen") for n in unseen]
    return rows_file(folder, rows, "examples.jsonl")


def asked(body):
    return body["messages"][-1]["content"]


def rates(shares):
    """The likeliest token, with the probability of each."""
    listed = [{"token": token, "logprob": math.log(share)} for token, share in shares.items()]
    best = max(listed, key=lambda it: it["logprob"])
    choice = {
        "index": 0,
        "delta": {"content": best["token"]},
        "logprobs": {"content": [{**best, "top_logprobs": listed}]},
        "finish_reason": "stop",
    }
    return Raw([event(model="stand-in", choices=[choice], usage=counts(1)), b"data: [DONE]\n\n"])


class SmsModel:
    """The base drops the branches and the ticket. `generic` loves charm, and `anchored` facts."""

    def __init__(self, proposals=PROPOSALS):
        self._proposals = proposals

    def __call__(self, body):
        text = asked(body)
        if "This is its instruction now" in text:
            return self._propose(text)
        if "Text message that shortens it:" in text:
            return self._judge(text)
        day, ticket = _NOTICE.findall(text)[-1]
        times = f"{day} 01:00 to 02:00"
        whole = f"{times} 77 branches {ticket}"
        if WORDY in text:
            return f"{whole} {whole}"
        if NO_TICKET in text:
            # Twelve words on an odd day, which leaves no room for the ticket.
            return f"Dear friends {times} 77 branches{' with love' * (int(day[:2]) % 2)}"
        return whole if ALL in text or "Message:" in text else times

    def _propose(self, text):
        """By the notice that it was shown, so that the order of arrival does not matter."""
        day = int(_NOTICE.findall(text)[0][0][:2])
        return self._proposals[(day - 10) % len(self._proposals)]

    def _judge(self, text):
        message = text.partition("Text message that shortens it:")[2]
        if "clarity" in text:
            return rates({"5": 0.9, "4": 0.1} if "Dear" in message else {"3": 0.5, "4": 0.5})
        facts = 3 + ("branches" in message) + ("INC-" in message)
        return rates({"1" if message.count("INC-") > 1 else str(facts): 0.8, "The": 0.2})
