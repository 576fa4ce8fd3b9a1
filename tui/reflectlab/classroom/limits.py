"""Limits: the most that a class, and each seat in it, may take of the teacher's computer."""

SEATS = 60
"""Apps that run at once, unless --seats says otherwise. A phone takes none."""
LEARNERS = 200
NAME_LENGTH = 40
MESSAGE_BYTES = 256_000
"""From a page, which sends what is pasted in one message."""
UPLOAD_BYTES = 5_000_000
DISK_BYTES = 100_000_000
COLUMNS, ROWS = 300, 100
IDLE_SECONDS = 30 * 60
"""With no key pressed, a seat's process ends. The next key starts it again."""
ABSENT_SECONDS = 10 * 60
"""The same, for a seat whose page is closed."""
GUESSES = 10
"""Wrong codes from one address in a minute."""
PAGES = 4
"""That one learner has open."""
