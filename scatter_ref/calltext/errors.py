"""What reading call text has to say: the one error that it raises, and its notices."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, Self

from ..catalog.call import Call


class Advice(StrEnum):
    """Last sentences that hold only where Python is installed. Another front end words them itself."""

    NAME_THE_FRAMEWORK = "Or pass --framework on the command line."
    LOAD_ARRAYS = "Paste the values, or load them."
    INSTALL_ML_DTYPES = "Install it with pip."
    RUN_THE_SCRIPT = "For code that call text cannot follow, use `scatter-ref run`."
    FIND_THE_CALL = (
        "For one call that does what this loop does, give its inputs and output to `scatter-ref find`, "
        "or the loop itself to `sr.find_call`."
    )


class Notice(NamedTuple):
    """Something that the calls alone do not show, such as a skipped line. It ends on line `last`."""

    line: int
    text: str
    last: int = 0

    def __str__(self) -> str:
        place = f"lines {self.line} to {self.last}" if self.last > self.line else f"line {self.line}"
        return f"{place}: {self.text}"


class CallTextError(ValueError):
    """Text that is not call text: the `reason`, then a sentence with any `remedy`, then any `advice`.

    `line` and `column` count from 1. `calls` were read before it, with these `notices`.
    """

    advice: Advice | None = None
    calls: Sequence[Call] = ()
    notices: Sequence[Notice] = ()

    def __init__(self, reason: str, remedy: str = "", advice: Advice | None = None) -> None:
        self.reason, self.remedy, self.advice = reason, remedy, advice or self.advice
        self.line, self.column, self._is_placed = 1, 1, False

    def at(self, line: int, column: int) -> Self:
        """The first place that it is given counts, since that is the innermost."""
        if not self._is_placed:
            self.line, self.column, self._is_placed = line, column, True
        return self

    def cause(self, words: Mapping[Advice, str] | None = None) -> str:
        """The message without its place, in a front end's own `words` for the advice."""
        advice = words[self.advice] if words and self.advice else self.advice
        *sentences, last = filter(None, (self.reason, self.remedy, advice))
        return " ".join([*(text if text.endswith("?") else f"{text}." for text in sentences), last])

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.cause()}"


class Raises(CallTextError):
    """Code for which its framework raises an error."""

    advice = Advice.RUN_THE_SCRIPT


class Unknown(CallTextError):
    """Code that may be sound, but whose value call text does not know. Its line may be skipped."""

    advice: Advice | None = Advice.RUN_THE_SCRIPT


class Undefined(Unknown):
    """Something that the text never gives, such as a name's value. Running it would not help."""

    advice = None


def unsupported(what: str, guess: str = "") -> Unknown:
    """A value that call text does not compute, though the frameworks may well do so."""
    lead = f"{guess} If not, replace" if guess else "Replace"
    return Unknown(
        f"call text does not support {what}",
        f"{lead} it with the values that it gives, as `.tolist()` prints them, or delete the line if no "
        "scatter or gather needs it",
    )
