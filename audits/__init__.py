"""Audits of other people's software. Run them with `python -m audits`, or each `audit_*.py` alone."""
