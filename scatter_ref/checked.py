"""The former home of `Framework.checked`."""

from .catalog import find


def checked_against(op_name: str) -> str:
    return find(op_name).entry.framework.checked
