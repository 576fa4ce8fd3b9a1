"""Optimise settings: what an optimisation of a prompt tries."""

from typing import Literal

from msgspec import Struct

PROPOSAL = "proposal"
"""The group of the tasks that ask the model for a new instruction."""
CHECK = "check"
"""The evaluator that is plain code. The others are judges, known by their names."""
Method = Literal["reflective", "rewrite"]
METHODS: tuple[Method, ...] = ("reflective", "rewrite")
USUAL_EXAMPLES = 120
FEWEST_TO_TELL = 10
"""With fewer unseen examples, hardly any result can be told from chance."""


class OptimiseSettings(Struct, frozen=True):
    """The defaults are those of `sms`, which is all that the oldest logs know."""

    base: str
    """The instruction that all the others are measured against."""
    variants: int = 8
    """The most proposals."""
    shots: int = 3
    """How many training replies that passed become few-shot examples. 0 leaves that out."""
    samples: int = 4
    """The N of best-of-N. Below 2 leaves that out."""
    save_as: str | None = None
    """The name to keep the winner under, even if it takes a resume to find it."""
    wrapper: bool = False
    """Its command's report also shows the wrapper's scores."""
    method: Method = "rewrite"
    sms: bool = True
    """Every example is an outage notice, and the prompts and the JSON speak of notices."""
    goal: str = CHECK
    """The evaluator whose winner is the result. It is a judge where examples have no check."""
    budget: int | None = None
    """The most calls, of every sort."""
    seed: int = 0
    proposer: bool = False
    """Proposals come from the model in the critic's slot, which has settings of its own."""

    @property
    def is_reflective(self) -> bool:
        return self.method == "reflective"

    @property
    def tests_every_prompt(self) -> bool:
        """Otherwise only the base and the winners run on the unseen examples."""
        return self.sms and not self.is_reflective
