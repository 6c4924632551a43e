"""Checks that any page must pass."""

from axe_playwright_python.sync_playwright import Axe


def serious_axe_findings(page, within="html"):
    options = {"resultTypes": ["violations"], "preload": False}
    return [
        f"{violation['id']}: {node['html'][:120]} {node['failureSummary']}"
        for violation in Axe().run(page, within, options).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def smallest_figure_text(page):
    """In CSS pixels, as the reader sees it. None for a page without figures."""
    sizes = page.evaluate(
        """[...document.querySelectorAll('.scatter-figure > svg')]
            .filter((svg) => svg.checkVisibility())
            .map((svg) => svg.getScreenCTM().a * Math.min(
                ...[...svg.querySelectorAll('text')].map((text) => text.getAttribute('font-size'))))"""
    )
    return min(sizes, default=None)
