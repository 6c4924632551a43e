"""Everything that a figure, its alt text or a terminal says, worked out from the trace."""
