"""The committed legends of Paddle's campaign, which the site shows without running Paddle."""

from pathlib import Path
from xml.etree import ElementTree

from .myst import blocks

_FOLDER = Path(__file__).parents[2] / "figures" / "paddle-campaign"


def _section(path: Path) -> str:
    svg = ElementTree.parse(path).getroot()
    options = f":alt: {svg.get('aria-label')}\n:width: {svg.get('width')}px\n:align: center\n:loading: lazy"
    image = f"```{{image}} /../figures/{_FOLDER.name}/{path.name}\n{options}\n```"
    # LaTeX takes no SVG.
    return f"## {path.stem.partition('.')[2]}\n\n````{{only}} html\n{image}\n````"


def legends() -> str:
    return blocks([_section(path) for path in sorted(_FOLDER.glob("*.svg"))])
