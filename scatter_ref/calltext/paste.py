"""Tell a paste's code from the prompts, output, tracebacks and prose around it."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from .errors import CallTextError, Notice
from .limits import MAX_NESTING
from .printed import STRING_OR_COMMENT

_PROMPT = re.compile(r"\s*(>>>|In \[\d*\]:|(?:\(Pdb\)|ipdb>)(?: pp?(?= +\w))?)\s*")
_CONTINUATION = re.compile(r"\s*\.\.\.:?(\s+|$)")
_FENCE = re.compile(r"\s*(?:```|~~~)([\w{}-]*)\s*$")
_BLOCK = re.compile(r"(def|class|for|while|if|elif|else|with|try|except|finally|async)\b")
_STATEMENT = re.compile(
    r"import \w|from [\w.]+ import |del \w|[\w.]+(, *\w+)* *([-+*/%&|^]|//|\*\*)?=[^=]|[A-Za-z_][\w.]*[(\[]"
    rf"|{_BLOCK.pattern}.*:\s*$"
)
_PRINTED = r"(\w+\.)?([Tt]ensor|\w*[Aa]rray|Size|TensorShape|dtype|[a-z]+\d+)\("
_OUTPUT = re.compile(rf"Out\[|(numpy|dtype|shape)=.*[>,]$|{_PRINTED}")
_LABELLED_OUTPUT = re.compile(r"(\w+) *= *(<?tf\.Tensor|[Tt]ensor|[Aa]rray)\b")
# As in `print("x =", x)` and `print(f"{x=}")`.
_LABEL = re.compile(r"""["'{ ](\w+) *= *(?=["'{}%])""")
_TRACEBACK = re.compile(r"\s*(\w+ +)?Traceback \(most recent call last\)")
_RULER = re.compile(r"-{20,}\s*$")
_EXCEPTION = re.compile(r"\s*[\w.]*(Error|Exception|Interrupt)(:|\s*$)")
_SHELL = re.compile(r"[!$] ?\w|%(pip|matplotlib|load_ext)\b")
_BRACKET = re.compile(rf"{STRING_OR_COMMENT}|[][(){{}}]")


@dataclass
class Paste:
    """`margins` say how many characters to drop from the front of each line: all, where it is not code.

    `outputs` has what a session printed, by the number of the last line of code before it.
    """

    margins: list[int] = field(default_factory=list)
    outputs: dict[int, list[str]] = field(default_factory=dict)
    skipped: dict[int, str] = field(default_factory=dict)

    def notices(self) -> Iterator[Notice]:
        places = enumerate(sorted(self.skipped.items()))
        for (_, what), run in itertools.groupby(places, lambda place: (place[1][0] - place[0], place[1][1])):
            numbers = [number for _, (number, _) in run]
            yield Notice(numbers[0], f"skipped, as {what}", numbers[-1])


def sort_out(lines: list[str], is_python: Callable[[list[str]], bool]) -> Paste:
    paste = Paste()
    fences = [(number, found[1]) for number, line in enumerate(lines) if (found := _FENCE.match(line))]
    start, language = 0, ""
    for count, (stop, next_language) in enumerate([*fences, (len(lines), "")]):
        stretch = lines[start:stop]
        _Reader(paste, stretch).read()
        code = [line[margin:] for line, margin in zip(stretch, paste.margins[start:], strict=True)]
        if fences and not any(map(_PROMPT.match, stretch)) and not is_python(code):
            is_fenced = count % 2 == 1
            may_be_code = is_fenced and (not language or "py" in language)
            if not (may_be_code and any(is_statement(line.lstrip()) for line in code)):
                for number, line in enumerate(stretch, start):
                    text = line.lstrip()
                    if not is_fenced and is_statement(text) and is_python([text]):
                        paste.margins[number] = len(line) - len(text)
                    elif text:
                        paste.margins[number] = len(line)
                        paste.skipped.setdefault(number + 1, "output" if is_fenced else "prose")
        paste.margins += map(len, lines[stop : stop + 1])
        start, language = stop + 1, next_language
    return paste


class _Reader:
    """Reads a script or a session that has no fence in it."""

    def __init__(self, paste: Paste, lines: list[str]) -> None:
        self._paste, self._lines = paste, lines
        prompts = filter(None, map(_PROMPT.match, lines))
        self._prompt_indent = max((prompt.start(1) for prompt in prompts), default=None)
        self._depth, self._continued = 0, False
        self._block_indent: int | None = None
        self._last_code_line = 0
        self._in_traceback = self._in_message = self._printing = self._may_print = False
        self._labels: set[str] = set()
        self._imported: set[str] = set()

    def read(self) -> None:
        for line in self._lines:
            number = len(self._paste.margins) + 1
            start = self._start_of_code(line, number)
            self._paste.margins.append(len(line) if start is None else self._take(line, start, number))

    def _start_of_code(self, line: str, number: int) -> int | None:
        indent = len(line) - len(line.lstrip())
        if prompt := _PROMPT.match(line):
            self._in_traceback = self._in_message = self._printing = self._may_print = False
            return prompt.end()
        dots = _CONTINUATION.match(line) if self._prompt_indent is not None else None
        if self._depth or self._continued:
            return dots.end() if dots else indent
        if what := self._noise(line, line[indent:]):
            self._paste.skipped[number] = what
            return None
        in_block = self._block_indent is not None
        if dots and (in_block or ":" in dots[0] or is_statement(line[dots.end() :])):
            return dots.end()
        if not self._is_output(line[indent:], indent):
            return indent
        self._paste.outputs.setdefault(self._last_code_line, []).append(line)
        if is_statement(line[indent:]):
            self._paste.skipped[number] = "output"
        return None

    def _noise(self, line: str, text: str) -> str | None:
        if _EXCEPTION.match(line):
            self._in_traceback, self._in_message = False, True
        elif _TRACEBACK.match(line):
            self._in_traceback = True
        elif is_statement(text):
            self._in_message = False
            # A traceback indents or numbers the code that it quotes.
            self._in_traceback &= text != line
        if self._in_traceback or (self._in_message and text) or _RULER.match(text):
            return "a traceback"
        return "a shell command" if _SHELL.match(text) else None

    def _is_output(self, text: str, indent: int) -> bool:
        labelled = _LABELLED_OUTPUT.match(text)
        if labelled and (
            self._may_print or (labelled[1] in self._labels and labelled[2] not in self._imported)
        ):
            return True
        if self._prompt_indent is None:
            # The rest of an array that was printed on several lines.
            return self._last_code_line in self._paste.outputs and text[:1] in set("[-0123456789")
        if self._block_indent is not None and indent > self._block_indent and not self._printing:
            return False
        return self._printing or indent > self._prompt_indent or not is_statement(text)

    def _take(self, line: str, start: int, number: int) -> int:
        """Note a line of code. Only the body of a block keeps any indentation."""
        code, margin = line[start:], start
        if code and not code.startswith("#"):
            self._last_code_line = number
            if not self._depth and not self._continued:
                if self._block_indent is not None and start > self._block_indent:
                    margin = self._block_indent
                    margin = margin if line[margin:start].isspace() else start
                else:
                    self._block_indent = start if _BLOCK.match(code) else None
                in_session = bool(_PROMPT.match(line) or _CONTINUATION.match(line))
                self._printing |= in_session and bool(re.search(r"\bp?print\(", code))
                self._may_print |= in_session and not re.match(r"import |from |[\w., ]+=[^=]", code)
            if code.startswith("from "):
                self._imported.update(re.findall(r"\w+", code))
            if "print(" in code:
                self._labels.update(_LABEL.findall(code))
        for token in _BRACKET.finditer(line, start):
            self._depth = max(self._depth + (token[0] in "([{") - (token[0] in ")]}"), 0)
            if self._depth > MAX_NESTING:
                cause = f"brackets are nested deeper than the limit of {MAX_NESTING}"
                raise CallTextError(cause).at(number, token.start() + 1)
        self._continued = code.endswith("\\")
        return margin


def is_statement(text: str) -> bool:
    """Tell a line of code that has no prompt from output and prose."""
    return bool(_STATEMENT.match(text)) and not _OUTPUT.match(text)
