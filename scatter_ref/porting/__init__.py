"""Write a call as source code for another framework.

A call is read as a `SourceCall`, and `first_steps` makes a `Job` of that: the scatter or gather that is left
to write. The framework's `Writer`, in `targets/`, takes `steps` until the job fits one of its own ops. The
outcome is a `Port`, which `modules` sets out as Python, with `notes` on what still differs.
"""

from .translation import Translation, equivalents, translate

__all__ = ["Translation", "equivalents", "translate"]
