"""Explain any function of arrays, by running it on changed copies of its inputs."""

from .observation import Observation
from .tensors import is_tensor, parts_of, unbound, values_of
from .trials import are_same

__all__ = ["Observation", "are_same", "is_tensor", "parts_of", "unbound", "values_of"]
