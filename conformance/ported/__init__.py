"""Run the code that `translate` writes on the real frameworks, with other sizes, values and dtypes too."""
