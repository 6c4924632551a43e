"""The computed parts of reference/python.md."""

from scatter_ref.catalog import COMMON_RULES

from .myst import table


def common_rules() -> str:
    rows = ((f"`{rule.id}`", rule.sentence.replace("`{target}`", "The target")) for rule in COMMON_RULES)
    return table(["Rule", "Requires"], rows)
