from reflectlab.core.conversation import Message, Request
from reflectlab.models.served import ServedModel
from reflectlab.models.server import Server


def request(*turns, max_tokens=8192, think=False):
    messages = (
        Message(("user", "assistant")[at % 2], text) for at, text in enumerate(turns or ["Hi"])
    )
    return Request(tuple(messages), None, max_tokens, 0.0, think)


async def ask(url, *turns, name=None, key=None, timeout=5, report=lambda update: None, **options):
    model = ServedModel(Server(url, key), name, timeout)
    try:
        return await model(request(*turns, **options), report)
    finally:
        await model.close()
