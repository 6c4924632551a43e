"""Explain any function of arrays, by running it on changed copies of its inputs."""

from .observation import Observation
from .tensors import unbound

__all__ = ["Observation", "unbound"]
