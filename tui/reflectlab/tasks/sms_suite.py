"""Generating the sms suite. Run this module on tasks/suites to rewrite the shipped set."""

import sys
from pathlib import Path
from random import Random

import msgspec

from reflectlab.core.languages import LANGUAGES, Lang
from reflectlab.tasks.sms_outage import draw_outages
from reflectlab.tasks.sms_wording import word_notices
from reflectlab.tasks.task import Task

SHIPPED_SEED = 0
TRAINING, UNSEEN = "training", "unseen"
_GROUPS = (TRAINING,) * 12 + (UNSEEN,) * 12


def generate(lang: Lang, seed: int) -> list[Task]:
    """Twelve notices to train on, then twelve unseen. Languages share their facts."""
    random = Random(f"sms {seed}")
    outages = draw_outages(len(_GROUPS), random)
    notices = word_notices(outages, lang, random)
    return [
        Task(id=f"sms-{number:02}", prompt=notice, lang=lang, group=group, check=outage.check)
        for number, (outage, notice, group) in enumerate(
            zip(outages, notices, _GROUPS, strict=True), 1
        )
    ]


def write_shipped(folder: Path) -> None:
    for lang in LANGUAGES:
        lines = msgspec.json.Encoder().encode_lines(generate(lang, SHIPPED_SEED))
        (folder / f"sms.{lang}.jsonl").write_bytes(lines)


if __name__ == "__main__":
    write_shipped(Path(sys.argv[1]))
