"""Turn pasted text into a syntax tree whose positions lead back to the paste."""

import ast
import re

from .errors import CallTextError
from .limits import MAX_CHARACTERS, MAX_NESTING
from .paste import is_statement, sort_out
from .printed import STRING_OR_COMMENT, add_missing_commas, rewrite_printed_forms

# What word processors, web pages and CJK keyboards put in place of ASCII.
_TYPOGRAPHY = str.maketrans("“”„‘’−–‑，（）［］＝：\u00a0\u2009\u202f\u3000\f", '"""\'\'---,()[]=:' + " " * 5)
_BYTE_ORDER_MARK = "\ufeff"
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
# Python's parser warns of unknown escapes and of `1if`, and only the process's own filters could silence it.
_ESCAPE = re.compile(r"""(\\[\n\\'"abfnrtvxuU0-3])|\\(?!\Z)""")
_NUMBER_AND_KEYWORD = re.compile(
    rf"{STRING_OR_COMMENT}|(?<![\w.])(?:0[xob][\da-f_]+|\.?\d[\d_.]*+(?:e[-+]?\d+)?+j?)(and|else|for|i[fns]|or|not)",
    re.IGNORECASE,
)


class Source:
    """`lines` are the text's lines as Python: without prompts, output or needless indentation."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise CallTextError(f"the text exceeds the limit of {MAX_CHARACTERS:,} characters")
        pasted = _LINE_BREAK.split(text.removeprefix(_BYTE_ORDER_MARK).translate(_TYPOGRAPHY))
        first = int(text.startswith(_BYTE_ORDER_MARK))
        self._line_starts = [first, *(found.end() for found in _LINE_BREAK.finditer(text))]
        paste = sort_out(pasted, _is_python)
        self._margins, self.outputs, self.notices = paste.margins, paste.outputs, list(paste.notices())
        self.lines = _as_python([line[margin:] for line, margin in zip(pasted, self._margins, strict=True)])

    def tree(self) -> ast.Module:
        try:
            return _parse(self.lines)
        except SyntaxError as error:
            line = min(max(error.lineno or 1, 1), len(self.lines))
            column = self._margins[line - 1] + max(error.offset or 1, 1)
            raise CallTextError(_syntax_cause(error, self.lines[line - 1])).at(line, column) from None
        except (RecursionError, MemoryError):
            raise CallTextError(f"an expression is nested deeper than the limit of {MAX_NESTING}") from None
        except ValueError:
            raise CallTextError("the text holds bytes that are not text") from None

    def place(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        return node.lineno, self._column(node.lineno, node.col_offset) + 1

    def error(self, cause: str, node: ast.expr | ast.stmt) -> CallTextError:
        return CallTextError(cause).at(*self.place(node))

    def span(self, node: ast.expr | ast.keyword) -> tuple[int, int]:
        """Where the node starts and ends, as indices into the pasted text."""
        assert node.end_lineno is not None and node.end_col_offset is not None
        return (
            self._line_starts[node.lineno - 1] + self._column(node.lineno, node.col_offset),
            self._line_starts[node.end_lineno - 1] + self._column(node.end_lineno, node.end_col_offset),
        )

    def _column(self, line: int, byte: int) -> int:
        """From a place as `ast` counts it to the characters before it in the pasted line."""
        return self._margins[line - 1] + len(self.lines[line - 1].encode()[:byte].decode(errors="ignore"))

    def between(self, left: ast.expr, right: ast.expr) -> str:
        """The text from the end of one node to the start of a later one."""
        lines = [line.encode() for line in self.lines[(left.end_lineno or 1) - 1 : right.lineno]]
        lines[-1] = lines[-1][: right.col_offset]
        lines[0] = lines[0][left.end_col_offset :]
        return b"\n".join(lines).decode(errors="ignore")


def _as_python(lines: list[str]) -> list[str]:
    code = _ESCAPE.sub(lambda escape: escape[1] or "?", "\n".join(lines))
    return add_missing_commas(rewrite_printed_forms(code)).split("\n")


def _parse(lines: list[str]) -> ast.Module:
    for number, line in enumerate(lines, 1):
        for found in _NUMBER_AND_KEYWORD.finditer(line):
            if found[1]:
                raise SyntaxError("a number needs a space after it", ("", number, found.start() + 1, line))
    return ast.parse("\n".join(lines))


def _is_python(lines: list[str]) -> bool:
    try:
        _parse(_as_python(lines))
    except (SyntaxError, RecursionError, MemoryError, ValueError):
        return False
    return True


def _syntax_cause(error: SyntaxError, line: str) -> str:
    if "…" in line.partition("#")[0]:
        return "`…` stands for values that were left out; write them all, or `...` in an index"
    if "forgot a comma" in error.msg:
        cause = "a comma seems to be missing"
    else:
        cause = f"this is not Python syntax ({error.msg})"
    if is_statement(line.lstrip()):
        return cause
    return f"{cause}. If this line is prose or output, delete it, or put the code in a Markdown code fence"
