"""Turn pasted text into a syntax tree whose positions lead back to the paste."""

import ast
import re
import warnings

from .errors import CallTextError
from .limits import MAX_CHARACTERS, MAX_NESTING
from .printed import STRING_OR_COMMENT, add_missing_commas, rewrite_printed_forms

# What word processors, web pages and CJK keyboards put in place of ASCII.
_TYPOGRAPHY = str.maketrans("“”„‘’−–‑，（）［］＝：\u00a0\u2009\u202f\u3000\f", '"""\'\'---,()[]=:' + " " * 5)
_BYTE_ORDER_MARK = "\ufeff"
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_PROMPT = re.compile(r"\s*(>>>|In \[\d*\]:|\(Pdb\)|ipdb>)\s*")
_CONTINUATION = re.compile(r"\s*\.\.\.:?(\s+|$)")
_FENCE = re.compile(r"\s*(```|~~~)[\w{}-]*\s*$")
_STATEMENT = re.compile(r"import \w|from [\w.]+ import |\w+ *[-+]?=[^=]|[A-Za-z_][\w.]*[(\[]")
_OUTPUT = re.compile(
    r"Out\[|(numpy|dtype|shape)=.*[>,]$|(\w+\.)?([Tt]ensor|\w*[Aa]rray|Size|TensorShape|dtype|[a-z]+\d+)\("
)
_BLOCK = re.compile(r"(def|class|for|while|if|with|try|async|return)\b")


class Source:
    """`lines` are the text's lines as Python: without prompts, output or indentation."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise CallTextError(f"the text is past the limit of {MAX_CHARACTERS:,} characters")
        pasted = _LINE_BREAK.split(text.removeprefix(_BYTE_ORDER_MARK).translate(_TYPOGRAPHY))
        first = int(text.startswith(_BYTE_ORDER_MARK))
        self._line_starts = [first, *(found.end() for found in _LINE_BREAK.finditer(text))]
        self._margins = self._find_margins(pasted)
        code = "\n".join(line[margin:] for line, margin in zip(pasted, self._margins, strict=True))
        self.lines = add_missing_commas(rewrite_printed_forms(code)).split("\n")

    def tree(self) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(self.lines))
        except SyntaxError as error:
            line = min(max(error.lineno or 1, 1), len(self.lines))
            column = self._margins[line - 1] + max(error.offset or 1, 1)
            raise CallTextError(_syntax_cause(error, self.lines[line - 1]), line, column) from None
        except (RecursionError, MemoryError):
            raise CallTextError(f"an expression is nested past the limit of {MAX_NESTING}") from None
        except ValueError:
            raise CallTextError("the text holds bytes that are not text") from None

    def error(self, cause: str, node: ast.expr | ast.stmt) -> CallTextError:
        return CallTextError(cause, node.lineno, self._column(node.lineno, node.col_offset) + 1)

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

    @staticmethod
    def _find_margins(lines: list[str]) -> list[int]:
        """Give the number of characters to drop from the front of each line: all of them for output."""
        prompts = [_PROMPT.match(line) for line in lines]
        prompt_indent = max((prompt.start(1) for prompt in prompts if prompt), default=None)
        margins, depth, continued, printing = [], 0, False, False
        for number, (line, prompt) in enumerate(zip(lines, prompts, strict=True), 1):
            margin = len(line) - len(line.lstrip())
            if prompt:
                margin, printing = prompt.end(), line.startswith("print", prompt.end())
            elif _FENCE.match(line):
                margin = len(line)
            elif prompt_indent is not None:
                dots = _CONTINUATION.match(line)
                if depth or continued or (dots and ":" in dots[0]):
                    margin = dots.end() if dots else margin
                elif dots and _is_statement(line, dots.end()):
                    margin = dots.end()
                elif printing or margin > prompt_indent or not _is_statement(line, margin):
                    margin = len(line)
            if not depth and (block := _BLOCK.match(line, margin)):
                cause = f"`{block[1]}` is not call text, which has only assignments and calls"
                raise CallTextError(cause, number, margin + 1)
            for token in re.compile(rf"{STRING_OR_COMMENT}|[][(){{}}]").finditer(line, margin):
                depth = max(depth + (token[0] in "([{") - (token[0] in ")]}"), 0)
                if depth > MAX_NESTING:
                    cause = f"brackets are nested past the limit of {MAX_NESTING}"
                    raise CallTextError(cause, number, token.start() + 1)
            continued = line[margin:].endswith("\\")
            margins.append(margin)
        return margins


def _is_statement(line: str, start: int) -> bool:
    """Tell a session's line that lost its prompt from the session's output."""
    return bool(_STATEMENT.match(line, start)) and not _OUTPUT.match(line, start)


def _syntax_cause(error: SyntaxError, line: str) -> str:
    if "…" in line.partition("#")[0]:
        return "`…` stands for values that were left out; write them all, or `...` in an index"
    if "forgot a comma" in error.msg:
        return "a comma seems to be missing"
    return f"this is not Python syntax ({error.msg})"
