"""The plain-loop definitions that the pages show. The frameworks check them, and they check the back ends."""
