"""A QR code in half blocks, black on white in every theme, as not every phone reads the reverse."""

import segno
from textual.content import Content

_QUIET_ZONE = 4
# A full cell is also filled by its background, since some terminals leave a gap between rows.
_CELLS = {
    (0, 0): (" ", "#000000 on #ffffff"),
    (0, 1): ("▄", "#000000 on #ffffff"),
    (1, 0): ("▀", "#000000 on #ffffff"),
    (1, 1): ("█", "#000000 on #000000"),
}


def qr_code(text: str, width: int, height: int) -> list[Content]:
    """Its rows, as large as fits. No rows if it does not."""
    code = segno.make_qr(text, error="L")
    scale = min(width, 2 * height) // int(code.symbol_size(border=_QUIET_ZONE)[0])
    if scale < 1:
        return []
    dots = [list(row) for row in code.matrix_iter(scale, _QUIET_ZONE)]
    dots += dots[-1:] * (len(dots) % 2)
    return [
        Content.assemble(*(_CELLS[pair] for pair in zip(upper, lower, strict=True))).simplify()
        for upper, lower in zip(dots[::2], dots[1::2], strict=True)
    ]
