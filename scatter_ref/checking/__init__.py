"""Say whether another implementation's output is a legal result of a call, and if not, why."""

from .verdict import Verdict, check, check_call

__all__ = ["Verdict", "check", "check_call"]
