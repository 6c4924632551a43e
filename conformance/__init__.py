"""Check the reference against the real frameworks. Run it with `python -m conformance`."""

import ml_dtypes  # noqa: F401  (makes bfloat16 a NumPy dtype)
