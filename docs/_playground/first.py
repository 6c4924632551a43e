"""The first example, which the page shows and edits by itself until Python has loaded."""

import re
from typing import Any

from .bridge import EDITS, controls
from .bridge.rewriting import Reading, Rejected, read

# A number, a name or a string. One can replace another, and the others keep their places in the count.
WORD = r'-?[\w.]+|"[^"]*"'
# Only a plain list takes this, and it takes any other number too.
_TRIAL = "-0.125"


def first_example(text: str) -> dict[str, Any]:
    """Its controls also say which word of the text each cell and each mode is."""
    reading = read(text)
    shown = controls(reading.calls)
    for grid in shown["grids"]:
        cells = range(len(grid["cells"] or ()))
        grid["words"] = [_word(reading, "cell", places=grid["places"], cell=n, value=_TRIAL) for n in cells]
    for call, modes in enumerate(shown["modes"]):
        for mode in modes:
            others = [option for option in mode["options"] if option != mode["value"]]
            words = {_word(reading, "mode", call=call, name=mode["name"], value=other) for other in others}
            mode["word"] = words.pop() if len(words) == 1 else None
    return {"text": text, "controls": shown, "word": WORD}


def _word(reading: Reading, kind: str, **change: Any) -> int | None:
    """The number of the one word that the edit replaces. None if it does anything else."""
    try:
        edited = EDITS[kind](reading, **change).text
    except Rejected:
        return None
    old, new = re.findall(WORD, reading.text), re.findall(WORD, edited)
    changed = [at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b]
    return changed[0] if len(old) == len(new) and len(changed) == 1 else None
