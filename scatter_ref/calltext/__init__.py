"""Call text: optional `name = value` lines, then one call for each panel. It is parsed, never executed.

docs/reference/call-text.md defines it. Links store it, so a text that parses must keep its meaning.
"""

from .errors import CallTextError, Notice
from .formatting import format_calls
from .statements import Reading, parse, parse_value, read

__all__ = ["CallTextError", "Notice", "Reading", "format_calls", "parse", "parse_value", "read"]
