"""Every place where the reference knowingly differs from a framework."""

import importlib
import pkgutil

from .model import Case, Departure

DEPARTURES: list[Departure] = [
    entry
    for module in pkgutil.iter_modules(__path__)
    if module.name != "model"
    for entry in importlib.import_module(f"{__name__}.{module.name}").DEPARTURES
]

__all__ = ["DEPARTURES", "Case", "Departure", "verdict"]


def verdict(case: Case) -> str:
    """How the two answers agree, or the id of the departure that explains why not, or "mismatch"."""
    for departure in DEPARTURES:
        if departure.corrupts and departure.excuses(case):
            return departure.id
    return case.agreement or next((entry.id for entry in DEPARTURES if entry.excuses(case)), "mismatch")
