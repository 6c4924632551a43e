"""Rewrite the printed forms of arrays that are not Python. Every character keeps its line and column."""

import re
from dataclasses import dataclass, field

STRING_OR_COMMENT = r"""\#[^\n]*|"[^"\n]*"?|'[^'\n]*'?"""

_FORMS = re.compile(
    rf"""{STRING_OR_COMMENT}
    | (?P<tensorflow><tf\.(?:Tensor:|Variable)[^<>]{{0,300}}?numpy=)(?P<values>[^<>]*)>
    | (?P<paddle>\bTensor\(shape=\[[\d,\s]*\],\s*dtype=(?:paddle\.)?(?P<dtype>\w+),
        \s*place=[^\n]{{0,40}}?,\s*stop_gradient=(?:True|False),)
    | (?P<history>grad_fn=<[\w:]+>)
    """,
    re.VERBOSE,
)
_TOKENS = re.compile(
    rf"""{STRING_OR_COMMENT}
    | (?P<item>[-+]?(?:(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?\d++)?+|nan|inf|True|False|\.\.\.)(?![\w.]))
    | [\w.]+ | \S
    """,
    re.VERBOSE,
)


def rewrite_printed_forms(code: str) -> str:
    """TensorFlow's and Paddle's forms become `tf.Tensor(dtype=..., numpy=...)` and `paddle.Tensor(...)`."""

    def rewrite(match: re.Match[str]) -> str:
        if head := match["tensorflow"]:
            dtype = re.search(r"dtype=(\w+)", head)
            is_variable = head.startswith("<tf.Variable")
            maker, argument = ("tf.Variable", "initial_value") if is_variable else ("tf.Tensor", "numpy")
            return f"{_over(head, f'{maker}(dtype={dtype and dtype[1]},{argument}=')}{match['values']})"
        if head := match["paddle"]:
            shape = re.sub(r"\s", "", head[head.index("[") : head.index("]") + 1])
            return _over(head, f"paddle.Tensor(shape={shape},dtype={match['dtype']},value=")
        return _over(match[0], "grad_fn=0") if match["history"] else match[0]

    return _FORMS.sub(rewrite, code)


def _over(old: str, new: str) -> str:
    first, *rest = old.split("\n")
    return "\n".join([new.ljust(len(first)), *(" " * len(line) for line in rest)])


@dataclass
class _Bracket:
    """`gaps` are where commas would go. `sure` says that Python could not read the items as they stand."""

    only_items: bool
    sure: bool
    gaps: list[int] = field(default_factory=list)
    last_end: int | None = None

    def add(self, start: int, end: int, signed: bool) -> None:
        if self.last_end == start:
            self.only_items = False
        elif self.last_end is not None:
            self.gaps.append(self.last_end)
            self.sure |= not signed
        self.last_end = end


def add_missing_commas(code: str) -> str:
    """Read `[[1 2] [3 4]]`, as `print` shows an array. `[1 -2]` could be a subtraction, so it is left."""
    stack: list[tuple[int, _Bracket]] = []
    commas: list[int] = []
    for token in _TOKENS.finditer(code):
        text, (start, end) = token[0], token.span()
        if text == "[":
            subscript = start > 0 and (code[start - 1].isalnum() or code[start - 1] in "_)]")
            printed = code[max(start - 12, 0) : start].rstrip().endswith("tf.Tensor(")
            stack.append((start, _Bracket(only_items=not subscript, sure=printed)))
        elif text == "]" and stack:
            opened, inner = stack.pop()
            if inner.only_items and inner.sure:
                commas += inner.gaps
            if stack:
                outer = stack[-1][1]
                outer.add(opened, end, signed=False)
                outer.only_items &= inner.only_items
                outer.gaps += [] if inner.sure else inner.gaps
        elif stack and token["item"]:
            stack[-1][1].add(start, end, signed=text[0] in "+-")
        elif stack and text[0] != "#":
            stack[-1][1].only_items = False
    characters = list(code)
    for gap in commas:
        characters[gap] = "," if code[gap] in " \t" else "," + code[gap]
    return "".join(characters)
