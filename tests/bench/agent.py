"""What measuring an agent costs, beyond the agent and its model.

python -m tests.bench.agent
"""

import sys
from pathlib import Path

from tests.agent_model import diligent
from tests.bench.rig import OURS, cost, own_home, print_table
from tests.loopback import Loopback

SUITE = 6
INSTANT_AGENT = 'MODELO = "none"\n\ndef responder(pedido, mostrar):\n    return "51", 1\n'


def each_task(flags, repeats, env):
    """Milliseconds on the clock, one task at a time, with the program's start taken off."""
    run = [*OURS, "run", "agent", "--concurrency", "1", *flags, "--repeat"]
    once, many = (cost([*run, str(times)], env)[0] for times in (1, repeats + 1))
    return 1000 * (many - once) / (SUITE * repeats)


def measure():
    server = Loopback()
    server.script = [diligent]
    with own_home() as env:
        agent = Path(env["REFLECTLAB_HOME"]) / "agente.py"
        agent.write_text(INSTANT_AGENT, encoding="utf-8")
        for repeats in (10, 100):
            built_in = each_task(["--base-url", server.url], repeats, env)
            yield (
                f"built-in agent, {SUITE * repeats} tasks, ms",
                built_in,
                20,
                "the server included",
            )
            own = each_task(["--agent", agent], repeats, env)
            yield f"a learner's module, {SUITE * repeats} tasks, ms", own, 150, ""
    server.close()


if __name__ == "__main__":
    sys.exit(print_table(measure()))
