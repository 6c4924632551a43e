"""JAX's scatter ops: `x.at[index]`, `jax.lax` and `jax.ops`. All of them return a new array."""

from . import at, lax, ops

__all__ = ["at", "lax", "ops"]
