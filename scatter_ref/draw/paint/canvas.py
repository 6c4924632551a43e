"""Draw a scene with matplotlib's renderers. Its `rcParams` are shared by all threads, so none is changed."""

import io
import itertools
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextToPath
from matplotlib.transforms import Affine2D

from ..metrics import is_wide, text_width
from ..palette import THEMES
from ..scene import DASHES, Box, Path, Scene, Text
from .fonts import glyph

_CODES = {"M": Outline.MOVETO, "L": Outline.LINETO, "C": Outline.CURVE4, "Z": Outline.CLOSEPOLY}
_QUARTER_CIRCLES = [np.asarray(Outline.arc(angle, angle + 90, n=1).vertices) for angle in (-90, 0, 90, 180)]
_POINTS_PER_INCH = 72
_GLYPHS = TextToPath()
# A full-width glyph is made bold by an edge of this many ems.
_BOLD_EDGE = 0.035


def pixels(scene: Scene, theme: str, scale: int) -> bytes:
    """RGBA, row by row."""
    renderer = RendererAgg(scene.width * scale, scene.height * scale, _POINTS_PER_INCH * scale)  # type: ignore[no-untyped-call]
    _SceneArtist(scene, theme, is_bitmap=True).draw(renderer)
    return bytes(renderer.buffer_rgba())  # type: ignore[no-untyped-call]


def pdf(scene: Scene, theme: str) -> bytes:
    size = (scene.width / _POINTS_PER_INCH, scene.height / _POINTS_PER_INCH)
    figure, buffer = Figure(size, frameon=False), io.BytesIO()
    figure.add_artist(_SceneArtist(scene, theme, is_bitmap=False))
    FigureCanvasPdf(figure).print_pdf(buffer, metadata={"CreationDate": None, "Subject": scene.alt})  # type: ignore[no-untyped-call]
    return buffer.getvalue()


@cache
def _font(size: float, mono: bool, bold: bool) -> FontProperties:
    family = "DejaVu Sans Mono" if mono else "DejaVu Sans"
    return FontProperties(
        family=[family],
        style="normal",
        variant="normal",
        stretch="normal",
        weight="bold" if bold else "normal",
        size=size,
    )


@lru_cache(maxsize=4096)
def _lettering(text: str, font: FontProperties) -> Outline:
    """The outlines of a text at its size, from the start of its baseline."""
    vertices, codes = _GLYPHS.get_text_path(font, text)
    shrink = Affine2D().scale(font.get_size_in_points() / _GLYPHS.FONT_SCALE)
    return Outline(vertices, codes or None).transformed(shrink)


def _runs(item: Text) -> Iterator[tuple[float, str]]:
    """Each full-width character, and each text between them, with how far along the line it starts."""
    start = 0.0
    for are_wide, chars in itertools.groupby(item.text, is_wide):
        for run in chars if are_wide else ["".join(chars)]:
            if run.strip():
                yield start, run
            start += text_width(run, item.size, item.mono)


def _outline(item: Box | Path) -> Outline:
    if isinstance(item, Path):
        return Outline(item.points, [_CODES[verb] for verb in item.verbs])
    (left, top, right, bottom), r = item.bounds, item.corner
    centres = [(right - r, top + r), (right - r, bottom - r), (left + r, bottom - r), (left + r, top + r)]
    corners = [centre + r * arc for centre, arc in zip(centres, _QUARTER_CIRCLES, strict=True)]
    points = np.vstack([(left + r, top), *corners, (left + r, top)])
    return Outline(points, [_CODES[verb] for verb in "M" + "LCCC" * 4 + "Z"])


class _SceneArtist(Artist):
    """One artist for the whole scene, which is several times faster than one for each item."""

    def __init__(self, scene: Scene, theme: str, is_bitmap: bool) -> None:
        super().__init__()
        self.scene, self.is_bitmap = scene, is_bitmap
        self.colours = {name: to_rgba(value) for name, value in THEMES[theme].items()}

    def draw(self, renderer: RendererBase) -> None:
        scale = float(renderer.points_to_pixels(1))  # type: ignore[arg-type]
        transform = Affine2D().scale(scale, -scale).translate(0, self.scene.height * scale)
        for item in (self.scene.paper, *self.scene.items):
            context = renderer.new_gc()
            context.set_snap(False)
            if isinstance(item, Text):
                self._write(renderer, context, item, transform, scale)
            else:
                context.set_foreground(self.colours[item.stroke or "ink"])
                context.set_linewidth(item.weight if item.stroke else 0)
                if item.dashed:
                    context.set_dashes(0, list(DASHES))
                fill = self.colours[item.fill] if item.fill else None
                renderer.draw_path(context, _outline(item), transform, fill)
            context.restore()

    def _write(
        self,
        renderer: RendererBase,
        context: GraphicsContextBase,
        item: Text,
        transform: Affine2D,
        scale: float,
    ) -> None:
        font, colour = _font(item.size, item.mono, item.bold), self.colours[item.colour]
        angle = 90 * item.upright
        (x, y), (left, _, _, bottom) = item.baseline, item.bounds
        x, y = transform.transform((x, bottom) if item.upright else (left, y))
        context.set_foreground(colour)
        placed = Affine2D().scale(scale).rotate_deg(angle).translate(x, y)
        for start, run in _runs(item):
            along = Affine2D().translate(start, 0) + placed
            context.set_linewidth(_BOLD_EDGE * item.size if item.bold and is_wide(run[0]) else 0)
            if is_wide(run[0]):
                renderer.draw_path(context, glyph(run), Affine2D().scale(item.size) + along, colour)
            elif self.is_bitmap:
                # As outlines, because hinting would make the text wider than the scene has measured it.
                renderer.draw_path(context, _lettering(run, font), along, colour)
            else:
                x, y = along.transform((0, 0))
                renderer.draw_text(context, x, y, run, font, angle)
