"""`legend-gallery`: a card for each op of one framework but the in-place twins, and the files of all."""

import html
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.osutil import relative_uri
from sphinx.util.typing import ExtensionMetadata

from scatter_ref.catalog import OPS, Op
from scatter_ref.draw import WIDE
from scatter_ref.illustrating.legends import legend_of
from scatter_ref.sphinxext import ScatterDirective, browser_html, fingerprint, is_for_browsers

FOLDER = "legends"


class Gallery(ScatterDirective):
    required_arguments = 1

    def build(self) -> list[nodes.Node]:
        ops = [op for op in OPS.values() if op.entry.framework.name == self.arguments[0]]
        if not ops:
            raise ValueError(f"no op's name starts with {self.arguments[0]!r}")
        cards = [self._card(op) for op in ops if not op.entry.twin_of]
        return [nodes.container("", *cards, classes=["legend-gallery", "no-search"])]

    def _card(self, op: Op) -> nodes.Node:
        stem = relative_uri(self.env.docname, f"{FOLDER}/{op.name}")
        alt = html.escape(f"The legend of {op.name}. {op.summary.replace('`', '')}")
        images = "".join(
            f'<img class="only-{theme}" src="{stem}{suffix}.svg" alt="{alt}" loading="lazy">'
            for theme, suffix in (("light", ""), ("dark", "-dark"))
        )
        downloads = "".join(
            f'<a href="{stem}.{kind.lower()}" download aria-label="{op.name} as {kind}">{kind}</a>'
            for kind in ("SVG", "PNG")
        )
        # The heading above names the framework.
        short = op.name.partition(".")[2]
        link, _ = self.parse_inline(f"{{scatter-op}}`{short} <{op.name}>`", lineno=self.lineno)
        files = browser_html(f'<span class="legend-files">{downloads}</span>')
        return nodes.container("", browser_html(images), nodes.paragraph("", "", *link, files))


def _draw(folder: Path, name: str) -> None:
    from scatter_ref.draw.paint import to_bytes

    scene = legend_of(OPS[name]).scene(WIDE)
    (folder / f"{name}.svg").write_bytes(to_bytes(scene, "svg"))
    (folder / f"{name}-dark.svg").write_bytes(to_bytes(scene, "svg", "dark"))
    (folder / f"{name}.png").write_bytes(to_bytes(scene, "png"))


def _write_files(app: Sphinx, error: Exception | None) -> None:
    folder = Path(app.outdir, FOLDER)
    stamp = folder / ".fingerprint"
    if error or not is_for_browsers(app.builder) or (stamp.exists() and stamp.read_text() == fingerprint()):
        return
    folder.mkdir(exist_ok=True)
    with ProcessPoolExecutor(max(app.parallel, 1)) as pool:
        list(pool.map(partial(_draw, folder), OPS))
    stamp.write_text(fingerprint())


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_directive("legend-gallery", Gallery)
    app.connect("build-finished", _write_files)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
