import ml_dtypes  # noqa: F401  (makes bfloat16 a NumPy dtype)
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
