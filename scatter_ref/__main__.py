"""`python -m scatter_ref` is the `scatter-ref` command."""

import sys

from .cli import main

sys.exit(main())
