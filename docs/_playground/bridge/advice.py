"""Call text's errors, worded for a reader who has only a browser."""

from collections.abc import Mapping
from typing import Any

from scatter_ref.calltext.errors import Advice, CallTextError

IN_A_BROWSER = {
    Advice.NAME_THE_FRAMEWORK: "Or start the text with an import of the one that you mean.",
    Advice.LOAD_ARRAYS: "Paste the values.",
    Advice.INSTALL_ML_DTYPES: "It is not available in a browser, so write float16 or float32.",
    Advice.RUN_THE_SCRIPT: "For code that the playground cannot follow, install scatter_ref and run your "
    "script with `scatter-ref run`, or draw any function with `sr.explain`.",
    # The page ends this with a link.
    Advice.FIND_THE_CALL: "One call may replace this loop. Give its inputs and its output to",
}


def as_error(error: CallTextError, words: Mapping[Advice, str] = IN_A_BROWSER) -> dict[str, Any]:
    place = {"cause": error.cause(words), "line": error.line, "column": error.column}
    return place | {"isLoop": True} if error.advice is Advice.FIND_THE_CALL else place
