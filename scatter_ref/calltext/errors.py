"""The one error that reading call text raises."""

from typing import Any


class CallTextError(ValueError):
    """Text that is not call text. `line` and `column` count from 1."""

    def __init__(self, cause: str, line: int = 1, column: int = 1) -> None:
        super().__init__(f"line {line}, column {column}: {cause}")
        self.cause, self.line, self.column = cause, line, column

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, self.line, self.column)
