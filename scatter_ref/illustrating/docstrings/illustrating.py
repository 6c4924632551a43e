"""From a docstring to its legend, or to the reason why it has none."""

import functools
import inspect
import pkgutil
import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...catalog import FRAMEWORKS
from .drawing import Illustration, draw
from .running import Docstring
from .statements import statements_of
from .surveying import Sighting, survey
from .worker import Done, Send, run_job

NO_EXAMPLE = "there is no example"
_MOST_ATTEMPTS = 4
# The survey has other random numbers than the figure, which shows whether the call has any.
_SEED, _OTHER_SEED = 0, 1


@dataclass(frozen=True)
class Outcome:
    """`result` is a legend, or why there is none. It holds until one of the files in `modules` changes.

    After a timeout or an error it is not final: another try, with another package installed, may go better.
    """

    result: Illustration | str
    modules: frozenset[str] = frozenset()
    is_final: bool = True


def illustrate(docstring: Docstring, **options: Any) -> Outcome:
    """`options` are those of `Drawable.figure`."""
    if not docstring.statements:
        return Outcome(NO_EXAMPLE)
    runs = _ExampleRuns(docstring)
    result = _best(runs, options)
    modules = frozenset().union(*(done.modules for done in runs.done))
    has_failed = isinstance(result, str) and any(isinstance(item, str) for item in runs.done[0].items)
    return Outcome(result, modules, not (has_failed or any(done.mishap for done in runs.done)))


class _ExampleRuns:
    """The runs of one docstring's examples."""

    def __init__(self, docstring: Docstring) -> None:
        self.docstring = docstring
        self.done: list[Done] = []
        code = "\n".join([docstring.setup, *(s.source for s in docstring.statements if not s.is_skipped)])
        imported = re.findall(r"^(?:import|from) (\w+)", code, re.MULTILINE)
        self._names = [docstring.name, *(name for name in imported if name in FRAMEWORKS)]

    def run(self, job: Callable[..., None], *args: Any) -> Done:
        self.done.append(run_job(self._names, functools.partial(job, self.docstring, *args)))
        return self.done[-1]


def _best(runs: _ExampleRuns, options: Mapping[str, Any]) -> Illustration | str:
    surveyed = runs.run(survey, _OTHER_SEED)
    sightings = [item for item in surveyed.items if isinstance(item, Sighting)]
    fit = sorted((each for each in sightings if not each.flaw), key=lambda each: -each.score)
    reasons = []
    for sighting in fit[:_MOST_ATTEMPTS]:
        if isinstance(result := _drawn(runs, sighting, options), Illustration):
            return result
        reasons.append(result)
    reasons += [each.flaw for each in sightings if each.flaw]
    reasons += [f"an example fails ({item})" for item in surveyed.items if isinstance(item, str)]
    reasons += filter(None, [surveyed.mishap])
    skips = any(statement.is_skipped for statement in runs.docstring.statements)
    return next(iter(reasons), "the example is marked to be skipped" if skips else "no example calls it")


def _drawn(runs: _ExampleRuns, sighting: Sighting, options: Mapping[str, Any]) -> Illustration | str:
    unsteady = "the values change from run to run"
    done = runs.run(draw, _SEED, sighting.number, options)
    drawn = next(iter(done.items), done.mishap or unsteady)
    if isinstance(drawn, str) or drawn.digest == sighting.digest:
        return drawn
    again = [item.digest for item in runs.run(survey, _SEED).items if isinstance(item, Sighting)]
    return replace(drawn, is_random=True) if drawn.digest in again else unsteady


def docstrings_in(module: str, setup: str = "") -> list[Docstring]:
    """Those of a module's public functions and classes, and of the methods of these."""
    done = run_job([module], functools.partial(_members, module))
    if done.mishap:
        raise ValueError(f"{module}: {done.mishap}")
    return [Docstring(name, statements_of([text]), setup) for name, text in done.items]


def _members(name: str, send: Send) -> None:
    owner = pkgutil.resolve_name(name)
    listed = getattr(owner, "__all__", None)
    for own in sorted(own for own in listed or vars(owner) if not own.startswith("_")):
        member = getattr(owner, own, None)
        # Without `__all__`, what a module imports from another package is not its own.
        package = str(getattr(member, "__module__", None) or name).partition(".")[0]
        if callable(member) and (listed or package == name.partition(".")[0]):
            send((f"{name}.{own}", inspect.getdoc(member) or ""))
            if inspect.isclass(member) and inspect.ismodule(owner):
                _members(f"{name}.{own}", send)


def summary(skipped: Mapping[str, str], total: int) -> str:
    """`skipped` has the reason for each name. Names with one reason are listed together."""
    names: dict[str, list[str]] = {}
    for name, reason in sorted(skipped.items()):
        names.setdefault(reason, []).append(name)
    lines = [f"Illustrated {total - len(skipped)} of {total} docstring{'s' * (total != 1)}."]
    for reason in sorted(names, key=lambda reason: (reason != NO_EXAMPLE, reason)):
        listed = textwrap.wrap(", ".join(names[reason]), 100, initial_indent="    ", subsequent_indent="    ")
        lines += [f"  Skipped, as {reason}:", *listed]
    return "\n".join(lines)
