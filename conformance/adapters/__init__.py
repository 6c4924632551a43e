"""One module for each framework. `run(call)` makes the call for real, and `VERSION` names the release."""

from scatter_ref.catalog import FRAMEWORKS

__all__ = ["FRAMEWORKS"]
