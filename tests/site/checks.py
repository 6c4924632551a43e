"""Checks that any page must pass."""

from axe_playwright_python.sync_playwright import Axe


def serious_axe_findings(page, within="html", only=None):
    options = {"resultTypes": ["violations"], "preload": False}
    # The rule "region" is among the slowest, and nothing that it finds is serious.
    options |= {"runOnly": only} if only else {"rules": {"region": {"enabled": False}}}
    return [
        f"{violation['id']}: {node['html'][:120]} {node['failureSummary']}"
        for violation in Axe().run(page, within, options).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]


def unfold(page):
    """Open every fold at once, and wait for the figures that load on demand."""
    page.evaluate(
        """document.querySelectorAll('details').forEach((fold) => {
            fold.removeAttribute('name');
            fold.open = true;
        })"""
    )
    page.wait_for_function("!document.querySelector('.on-demand')")


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def resize(page, width):
    """Returns once the page has had a frame in which to react."""
    page.set_viewport_size({"width": width, "height": 900})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def cut_off(page):
    """Tables that would have to be scrolled sideways, and text or pictures that pass the window's edge."""
    return page.evaluate(
        """() => {
            const shown = (css) => [...document.querySelectorAll(css)].filter((e) => e.checkVisibility());
            const sticksOut = (e) => e.getBoundingClientRect().right > innerWidth;
            return [
                ...shown('article .table-wrapper').filter((box) => box.scrollWidth > box.clientWidth),
                ...shown('article :is(p, p > *, img, summary, .sig, .highlight)').filter(sticksOut),
            ].map((e) => e.textContent.trim().slice(0, 60));
        }"""
    )


def smallest_figure_text(page):
    """In CSS pixels, as the reader sees it. None for a page without figures."""
    sizes = page.evaluate(
        """[...document.querySelectorAll('.scatter-figure > svg')]
            .filter((svg) => svg.checkVisibility())
            .map((svg) => svg.getScreenCTM().a * Math.min(
                ...[...svg.querySelectorAll('text')]
                    .map((text) => parseFloat(getComputedStyle(text).fontSize))))"""
    )
    return min(sizes, default=None)
