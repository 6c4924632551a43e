"""The former home of the plain loops. `sphinxext/_loop_source.py` takes its name for their prefix."""

__name__ = "scatter_ref"
