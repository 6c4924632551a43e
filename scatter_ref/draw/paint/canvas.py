"""Draw a scene on a matplotlib canvas."""

import io
from functools import cache

import matplotlib
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path as Outline
from matplotlib.text import Text as TextArtist
from matplotlib.transforms import Affine2D

from ..palette import THEMES
from ..scene import DASHES, Box, Path, Scene, Text

_CODES = {
    "M": Outline.MOVETO,
    "L": Outline.LINETO,
    "Q": Outline.CURVE3,
    "C": Outline.CURVE4,
    "Z": Outline.CLOSEPOLY,
}
_ALIGN = {"start": "left", "middle": "center", "end": "right"}


def render(scene: Scene, format: str, theme: str, scale: int = 1) -> bytes:
    """Give "svg", "pdf" or "raw" RGBA pixels. The caller's matplotlib style has no effect."""
    buffer = io.BytesIO()
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(
            {"svg.fonttype": "none", "svg.hashsalt": "scatter_ref", "pdf.fonttype": 42}
        )
        # Hinting would make text wider than the scene has measured it.
        matplotlib.rcParams["text.hinting"] = "no_hinting"
        # The hair keeps a size such as 343 / 72 * 144 from truncating to 685 pixels.
        figure = Figure((scene.width / 72 + 1e-9, scene.height / 72 + 1e-9), dpi=72 * scale, frameon=False)
        figure.add_artist(_SceneArtist(scene, THEMES[theme]))
        if format == "svg":
            FigureCanvasSVG(figure).print_svg(buffer, metadata={"Date": None})  # type: ignore[no-untyped-call]
        elif format == "pdf":
            figure.savefig(buffer, format="pdf", metadata={"CreationDate": None, "Subject": scene.alt})
        else:
            FigureCanvasAgg(figure).print_raw(buffer)  # type: ignore[no-untyped-call]
    return buffer.getvalue()


@cache
def _font(size: float, mono: bool, bold: bool) -> FontProperties:
    family = "DejaVu Sans Mono" if mono else "DejaVu Sans"
    return FontProperties(family=[family], weight="bold" if bold else "normal", size=size)


def _outline(item: Box | Path) -> Outline:
    if isinstance(item, Path):
        return Outline(item.points, [_CODES[verb] for verb in item.verbs])
    left, top, right, bottom = item.x, item.y, item.x + item.width, item.y + item.height
    r = min(item.radius, item.width / 2, item.height / 2)
    if not r:
        corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        return Outline(corners, [_CODES[verb] for verb in "MLLLZ"])
    # The control points of a quarter circle stand this far from its corner.
    k = round(r * 0.4477, 1)
    points = [
        *[(left + r, top), (right - r, top), (right - k, top), (right, top + k), (right, top + r)],
        *[(right, bottom - r), (right, bottom - k), (right - k, bottom), (right - r, bottom)],
        *[(left + r, bottom), (left + k, bottom), (left, bottom - k), (left, bottom - r)],
        *[(left, top + r), (left, top + k), (left + k, top), (left + r, top), (left + r, top)],
    ]
    return Outline(points, [_CODES[verb] for verb in "M" + "LCCC" * 4 + "Z"])


class _SceneArtist(Artist):
    """One artist for the whole scene, which is several times faster than one for each item."""

    def __init__(self, scene: Scene, colours: dict[str, str]) -> None:
        super().__init__()
        self.scene = scene
        self.colours = {name: to_rgba(value) for name, value in colours.items()}

    def draw(self, renderer: RendererBase) -> None:
        scene, scale = self.scene, float(renderer.points_to_pixels(1))  # type: ignore[arg-type]
        transform = Affine2D().scale(scale, -scale).translate(0, scene.height * scale).frozen()
        pen = TextArtist(transform=transform, parse_math=False, rotation_mode="anchor", va="baseline")
        pen.set_figure(self.figure)
        # The SVG renderer comes wrapped, for mixing in bitmaps.
        is_svg = isinstance(getattr(renderer, "_renderer", None), RendererSVG)
        for item in (Box(0, 0, scene.width, scene.height, fill="paper", radius=0), *scene.items):
            context = renderer.new_gc()
            if isinstance(item, Text):
                font, angle = _font(item.size, item.mono, item.bold), 90 * item.upright
                pen.set_position(item.baseline)
                pen.set_horizontalalignment(_ALIGN[item.anchor])  # type: ignore[arg-type]
                if is_svg:
                    # The viewer aligns SVG text, so matplotlib need not measure it.
                    context.set_foreground(self.colours[item.colour])
                    renderer.draw_text(context, *item.baseline, item.text, font, angle, mtext=pen)
                else:
                    pen.set(
                        text=item.text, fontproperties=font, rotation=angle, color=self.colours[item.colour]
                    )
                    pen.draw(renderer)
            else:
                context.set_foreground(self.colours[item.stroke or "ink"])
                context.set_linewidth(item.weight if item.stroke else 0)
                context.set_snap(False)
                if item.dashed:
                    context.set_dashes(0, list(DASHES))
                renderer.draw_path(
                    context, _outline(item), transform, self.colours[item.fill] if item.fill else None
                )
            context.restore()
