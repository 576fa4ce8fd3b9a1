"""The pages' fixed texts. They are here since only Python files are searched for translation."""

from reflectlab.classroom.seats.page import CloseReason
from reflectlab.core.translation import tr_later

TEXTS = {
    "join_title": tr_later("Join the class"),
    "motto": tr_later("Watch a model answer, a critic review it, and a checker grade both."),
    "code": tr_later("Join code"),
    "name": tr_later("Your name"),
    "name_hint": tr_later("Your teacher sees your name and your work, and may show them."),
    # Translators: the code that gives a learner their own seat again, on another device.
    "seat_code": tr_later("Seat code"),
    "seat_code_hint": tr_later("It is under your name on your other device. Your teacher has it."),
    # Translators: a button, to join the class.
    "join": tr_later("Join"),
    "language": tr_later("Language"),
    "seat_code_use": tr_later(
        "On another device, join with the same name and this seat code. Keep it to yourself."
    ),
    "leave": tr_later("Sign out"),
    "close": tr_later("Close"),
    "cancel": tr_later("Cancel"),
    "upload": tr_later("Upload a file"),
    "choose": tr_later("Choose a file"),
    "upload_hint": tr_later("You can also drop a file anywhere on this page."),
    "upload_failed": tr_later("The file did not arrive. Try again."),
    "keyboard": tr_later("Keyboard"),
    # Translators: the name of the space bar, on a key.
    "space": tr_later("space"),
    "smaller": tr_later("Smaller text"),
    "larger": tr_later("Larger text"),
    "opening": tr_later("Opening your seat…"),
    "away": tr_later("The class is out of reach. This page will go on when it is back."),
    "reopen": tr_later("Go on here"),
    "link": tr_later("This link leads out of the class:"),
    "too_long": tr_later("That is too much to paste. Upload it as a file."),
    "needs_script": tr_later("The app needs JavaScript. Without it, you can still vote."),
    "votes": tr_later("Votes only"),
    "waiting": tr_later("You are in. The next vote will show here."),
    "may_change": tr_later("Your vote is in. You can change it until the reveal."),
    "hidden": tr_later("Nobody sees the votes until the reveal."),
    "yours": tr_later("your vote"),
    "right": tr_later("so it was"),
    "won": tr_later("You were right."),
    "lost": tr_later("Not this time."),
    CloseReason.ELSEWHERE: tr_later("Your seat is now open in another tab, or on another device."),
    CloseReason.IDLE: tr_later("Your seat was idle, and has been closed. What you saved is kept."),
    CloseReason.FULL: tr_later("Every seat is taken. Tell your teacher, or join the votes."),
    CloseReason.STOPPED: tr_later("Your seat has stopped. What you saved is kept."),
}
