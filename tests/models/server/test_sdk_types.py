"""The SDK's types stay unloaded, and are all there for whoever wants them."""

import subprocess
import sys

SCRIPT = """
import sys
from reflectlab.models.server.sdk_types import defer_sdk_types
defer_sdk_types()
from reflectlab.models.server.sdk import Client
Client("http://127.0.0.1:9/v1", None)
assert "openai.types.batch" not in sys.modules
assert "openai.types.responses.response" not in sys.modules
import openai
from openai.types import Batch
from openai.types.responses import Response
assert openai.types.responses.Response is Response and openai.types.Batch is Batch
assert not hasattr(openai.types, "NoSuchType")
assert openai.OpenAI(api_key="unused").responses
"""


def test_they_load_only_when_one_is_asked_for():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
