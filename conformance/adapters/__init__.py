"""One module for each framework. `run(call)` makes the call for real, and `VERSION` names the release."""
