"""Find, explain and draw the scatters of a running program.

A module named for a framework holds its hooks, and is imported only once the program has imported that
framework. Each hook hands its calls to `examining`, which files them under the sites of every open `Watch`.
They take their frameworks from `import_module`, so that type checking needs none of them.
"""

from .session import Watch, watch

__all__ = ["Watch", "watch"]
