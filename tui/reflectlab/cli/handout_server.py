"""Asking at the terminal whether to use the server that a handout names."""

import sys

from reflectlab.cli.output import agrees, print_text
from reflectlab.core.translation import tr
from reflectlab.handouts.opening import ServerOffer


def ask_about(offer: ServerOffer) -> None:
    heading = tr("The handout suggests this server:")
    print_text(f"\n{heading}\n\n  {offer.server.url}\n")
    if offer.is_saved:
        print_text(tr("It is already your saved server."))
    elif not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        print_text(tr("It is not used, since there is no terminal to confirm it at."))
        _say_how(offer)
    elif _confirmed(offer):
        print_text("\n".join(offer.accept()))
    else:
        print_text(tr("It is not used."))
        _say_how(offer)


def _say_how(offer: ServerOffer) -> None:
    print_text(tr("To use it, open the handout again in a terminal, and answer y."))
    # A flag counts as the learner's own naming of a server, so their key would follow it.
    if not offer.straying_key:
        print_text(tr("To try it once, type: reflectlab {flags}", flags=offer.server.flags))


def _confirmed(offer: ServerOffer) -> bool:
    print_text("\n".join(offer.consequences()))
    return agrees(tr("Use this server from now on?"), sys.stdout)
