"""Every place where the reference knowingly differs from a framework."""

from . import jax, numpy, onnx, paddle, tf, torch
from .model import Case, Departure

DEPARTURES = [entry for module in (torch, paddle, tf, onnx, jax, numpy) for entry in module.DEPARTURES]

__all__ = ["DEPARTURES", "Case", "Departure", "verdict"]


def verdict(case: Case) -> str:
    """How the two answers agree, or the id of the departure that explains why not, or "mismatch"."""
    for departure in DEPARTURES:
        if departure.corrupts and departure.excuses(case):
            return departure.id
    return case.agreement or next((entry.id for entry in DEPARTURES if entry.excuses(case)), "mismatch")
