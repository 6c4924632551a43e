"""The one error that reading call text raises."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any

from ..core.call import Call


class Advice(StrEnum):
    """Endings of a cause that hold only where Python is installed. Another front end words them itself."""

    NAME_THE_FRAMEWORK = "or on the command line give --framework"
    LOAD_ARRAYS = "paste the values, or load them"
    INSTALL_ML_DTYPES = "needs the ml_dtypes package, which is not installed"


class CallTextError(ValueError):
    """Text that is not call text. `line` and `column` count from 1, and `calls` were read before it."""

    calls: Sequence[Call] = ()

    def __init__(self, cause: str, line: int = 1, column: int = 1) -> None:
        super().__init__(f"line {line}, column {column}: {cause}")
        self.cause, self.line, self.column = cause, line, column

    def worded(self, words: Mapping[Advice, str]) -> str:
        """The cause, with a front end's own `words` for any advice that it ends with."""
        for advice in Advice:
            if self.cause.endswith(advice):
                return self.cause.removesuffix(advice) + words[advice]
        return self.cause

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, self.line, self.column), vars(self)
