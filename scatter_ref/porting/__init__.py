"""Write a call as source code for another framework."""

from .translation import Translation, equivalents, translate

__all__ = ["Translation", "equivalents", "translate"]
