"""Seeded cases that tell the usual mistakes apart. `scatter_ref.testing` is the public face."""
