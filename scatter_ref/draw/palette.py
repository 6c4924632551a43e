"""Colours by name. A scene holds only the names, so one scene serves both themes."""

HUES = ("blue", "orange", "green", "purple", "olive", "indigo")

_NAMES = ("paper", "ink", "muted", "line", "error", *HUES)
_STROKES = {
    "light": "ffffff 1b1f27 5a6375 b9c0cc c8102e 0072b2 d55e00 009e73 aa4499 806000 332288",
    "dark": "131416 e9ebef a3abb9 565d6a ff7b7b 56b4e9 e69f00 009e73 cc79a7 c4dc6a 8877ee",
}


def _mix(colour: str, paper: str, share: float) -> str:
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(paper[1:]), strict=True)
    return "#" + bytes(round(a * share + b * (1 - share)) for a, b in channels).hex()


def _theme(strokes: str) -> dict[str, str]:
    colours = {name: f"#{value}" for name, value in zip(_NAMES, strokes.split(), strict=True)}
    paper = colours["paper"]
    tints = {f"{name}-fill": _mix(colours[name], paper, 0.18) for name in ("muted", "error", *HUES)}
    hatches = {f"{name}-hatch": _mix(colours[name], paper, 0.3) for name in ("muted", *HUES)}
    heat = {
        f"heat-{level}": _mix(colours["blue"], paper, share)
        for level, share in ((1, 0.35), (2, 0.65), (3, 0.99))
    }
    return colours | tints | hatches | heat | {"shade": _mix(colours["muted"], paper, 0.07)}


THEMES = {name: _theme(strokes) for name, strokes in _STROKES.items()}
