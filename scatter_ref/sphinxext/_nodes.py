"""What the directives leave in a doctree."""

from docutils import nodes

from ..draw.live import Drawing


class picture(nodes.General, nodes.Element):
    """Holds a packed `Drawing`, which keeps doctrees small and the SVG out of the search index."""

    @classmethod
    def of(cls, drawing: Drawing) -> "picture":
        return cls(packed=drawing.packed())

    @property
    def drawing(self) -> Drawing:
        return Drawing.unpacked(self["packed"])

    def block(self, *below: nodes.Node) -> nodes.container:
        """On lines of its own."""
        return nodes.container("", self, *below, classes=["scatter-block"])


class folded(nodes.General, nodes.Element):
    """Content for look-up, which a web page shows on request under its `title`."""


def browser_html(markup: str, **attributes: object) -> nodes.raw:
    """Raw HTML that an e-book leaves out, as it has none of a site's scripts and files."""
    return nodes.raw("", markup, format="html", needs_browser=True, **attributes)
