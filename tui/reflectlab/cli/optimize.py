"""`reflectlab optimize`: the options. The work is in `optimising`, which is slower to import."""

import argparse

from reflectlab.cli.file_options import add_file_options
from reflectlab.cli.judge import add_panel_options
from reflectlab.cli.options import (
    add_headless_options,
    add_lang_option,
    add_model_options,
    not_blank,
    seed,
    up_to,
)
from reflectlab.cli.runs import add_wrapper_option
from reflectlab.core.limits import MOST
from reflectlab.core.optimise_settings import METHODS, USUAL_EXAMPLES
from reflectlab.core.translation import tr, tr_later

_SIZES = {
    "variants": (
        "--variants",
        tr_later("the most prompts to propose (default: 9, or what --budget allows; 8 in sms)"),
    ),
    "shots": (
        "--few-shot",
        tr_later("also try a prompt with N solved examples (default: 0; 3 in sms)"),
    ),
    "samples": (
        "--best-of",
        tr_later("also try the best of N samples at each use (default: 0; 4 in sms)"),
    ),
}
_MOST_CALLS = 10_000_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = tr("%(prog)s [FILE|SUITE] [options]")
    parser.add_argument(
        "suite",
        nargs="?",
        default="sms",
        metavar="FILE|SUITE",
        help=tr("a task file, mine, or a suite (default: sms)"),
    )
    add_lang_option(parser, tr("the examples' language"))
    parser.add_argument(
        "--seed",
        type=seed,
        metavar="N",
        help=tr("another split and search; in a generated suite, also fresh examples"),
    )
    parser.add_argument(
        "--search",
        choices=METHODS,
        type=str.lower,
        help=tr("learn from failures, or rewrite blindly (default: reflective; rewrite in sms)"),
    )
    parser.add_argument(
        "--budget",
        type=up_to(_MOST_CALLS),
        metavar="N",
        help=tr("the most calls in all, with those of the unseen test kept back"),
    )
    parser.add_argument(
        "--limit",
        type=up_to(_MOST_CALLS, 2),
        metavar="N",
        help=tr("the most examples to use, in both splits (default: {n})", n=USUAL_EXAMPLES),
    )
    parser.add_argument(
        "--proposer",
        type=not_blank,
        metavar="MODEL[@URL]",
        help=tr("the model that writes new prompts (default: the one that answers)"),
    )
    parser.add_argument(
        "--max-words",
        type=up_to(MOST["max_words"]),
        metavar="N",
        help=tr("a facts check's word limit (default: the examples' own, which is 20 in sms)"),
    )
    parser.add_argument(
        "--prompt",
        type=not_blank,
        metavar="NAME|FILE",
        help=tr("the prompt to start from (default: no instruction; base in sms)"),
    )
    add_panel_options(parser, usual=tr("no judge; generic,anchored in sms"))
    for size, (flag, meaning) in _SIZES.items():
        parser.add_argument(
            flag, dest=size, type=up_to(MOST[size], 0), metavar="N", help=tr(meaning)
        )
    add_wrapper_option(parser)
    parser.add_argument("--save", metavar="NAME", help=tr("keep the winner, for --prompt"))
    parser.add_argument("--dry-run", action="store_true", help=tr("only state the number of calls"))
    add_headless_options(parser, tr("print one JSON object"))
    add_file_options(parser)
    add_model_options(parser)
    parser.set_defaults(handler=_optimize)


def _optimize(args: argparse.Namespace) -> int:
    from reflectlab.cli.optimising import optimize

    return optimize(args, {size: getattr(args, size) for size in (*_SIZES, "budget")})
