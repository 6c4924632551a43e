"""Run the examples in every docstring of the package: `python -m tests.site.docstrings`."""

import doctest
import importlib
import importlib.util
import pkgutil
import sys

import numpy as np

import scatter_ref as sr


def main():
    failed = attempted = 0
    names = [module.name for module in pkgutil.walk_packages(sr.__path__, "scatter_ref.")]
    for name in ["scatter_ref", *names]:
        # Some modules without examples cannot be imported here, such as `__main__`.
        if ">>> " in importlib.util.find_spec(name).loader.get_source(name):
            module = importlib.import_module(name)
            result = doctest.testmod(module, globs={"sr": sr, "np": np}, optionflags=doctest.ELLIPSIS)
            failed, attempted = failed + result.failed, attempted + result.attempted
    print(f"{attempted} examples, {failed} failed")
    return 1 if failed or not attempted else 0


if __name__ == "__main__":
    sys.exit(main())
