"""A cache that keeps no object alive."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

Owner = TypeVar("Owner")
Rest = ParamSpec("Rest")
Answer = TypeVar("Answer")


def remembered(
    function: Callable[Concatenate[Owner, Rest], Answer],
) -> Callable[Concatenate[Owner, Rest], Answer]:
    """Like `functools.cache`, but answers live on the first argument and go with it. Never change one."""

    @functools.wraps(function)
    def wrapper(owner: Owner, /, *arguments: Rest.args, **keywords: Rest.kwargs) -> Answer:
        answers = vars(owner).setdefault("_remembered", {})
        key = (function, arguments, *keywords.items())
        if key not in answers:
            answers[key] = function(owner, *arguments, **keywords)
        return answers[key]

    return wrapper
