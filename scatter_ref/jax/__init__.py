"""The scatter ops of jax."""
