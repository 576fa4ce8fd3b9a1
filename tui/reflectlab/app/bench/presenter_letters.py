"""Large letters, drawn with half blocks, for a word that the back of a room must read."""

import unicodedata

# Five rows of dots each.
_LETTERS = {
    "A": ".##. #..# #### #..# #..#",
    "B": "###. #..# ###. #..# ###.",
    "C": ".### #... #... #... .###",
    "D": "###. #..# #..# #..# ###.",
    "E": "#### #... ###. #... ####",
    "F": "#### #... ###. #... #...",
    "G": ".### #... #.## #..# .###",
    "H": "#..# #..# #### #..# #..#",
    "I": "### .#. .#. .#. ###",
    "J": "...# ...# ...# #..# .##.",
    "K": "#..# #.#. ##.. #.#. #..#",
    "L": "#... #... #... #... ####",
    "M": "#...# ##.## #.#.# #...# #...#",
    "N": "#...# ##..# #.#.# #..## #...#",
    "O": ".##. #..# #..# #..# .##.",
    "P": "###. #..# ###. #... #...",
    "Q": ".##. #..# #..# #.#. .#.#",
    "R": "###. #..# ###. #.#. #..#",
    "S": ".### #... .##. ...# ###.",
    "T": "##### ..#.. ..#.. ..#.. ..#..",
    "U": "#..# #..# #..# #..# .##.",
    "V": "#...# #...# #...# .#.#. ..#..",
    "W": "#...# #...# #.#.# #.#.# .#.#.",
    "X": "#...# .#.#. ..#.. .#.#. #...#",
    "Y": "#...# .#.#. ..#.. ..#.. ..#..",
    "Z": "#### ...# .##. #... ####",
    "3": "###. ...# .##. ...# ###.",
    "4": "#..# #..# #### ...# ...#",
    "6": ".##. #... ###. #..# .##.",
    "7": "#### ...# ..#. .#.. .#..",
    "9": ".##. #..# .### ...# .##.",
    " ": ". . . . .",
    ".": ". . . . #",
}
_BELOW = "\N{COMBINING OGONEK}\N{COMBINING CEDILLA}"
_BLOCKS = {"..": " ", "#.": "▀", ".#": "▄", "##": "█"}


def large(word: str, width: int, height: int) -> list[str]:
    """The rows of the word, as large as fits. No rows if it does not, or a letter is unknown."""
    glyphs = [_glyph(letter) for letter in word.upper()]
    if not glyphs or not all(glyphs):
        return []
    dots = [row for parts in zip(*glyphs, strict=True) if "#" in (row := ".".join(parts))]
    scale = min(width // len(dots[0]), 2 * height // len(dots)) if dots else 0
    if scale < 1:
        return []
    halves = ["".join(dot * scale for dot in row) for row in dots for _ in range(scale)]
    halves += ["." * len(halves[0])] * (len(halves) % 2)
    return [
        "".join(_BLOCKS[upper + lower] for upper, lower in zip(top, bottom, strict=True))
        for top, bottom in zip(halves[::2], halves[1::2], strict=True)
    ]


def _glyph(letter: str) -> list[str]:
    """With a row above and a row below, where any accent is one dot."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if not (rows := _LETTERS.get(base, "").split()):
        return []
    blank, accent = "." * len(rows[0]), "#.".rjust(len(rows[0]), ".")
    above, below = any(it not in _BELOW for it in marks), any(it in _BELOW for it in marks)
    return [accent if above else blank, *rows, accent if below else blank]
