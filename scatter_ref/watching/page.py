"""A watch as one page, which needs no other file and no network."""

import contextlib
from collections.abc import Sequence
from html import escape
from pathlib import Path

from ..calltext import CallTextError, parse
from ..catalog.call import Call
from ..core.version import __version__
from ..draw.live import javascript, stylesheet
from ..explanation import Explanation
from ..findings import Finding
from ..words.numbers import counted
from .examining import error_text
from .excerpt import excerpt
from .places import Line
from .seen import Seen
from .sites import Site
from .source_files import source_of
from .summary import Summary
from .table import closing_lines, headline, note_lines, share, table

# A call with more values than this in one array gets an excerpt in the place of its own call text.
MOST_VALUES = 64
MOST_VALUES_IN_TEXT = 1024
MOST_CLEAN_FIGURES = 24
_STATIC = Path(__file__).with_name("static")


def page(seen: Seen, playground: str = "") -> str:
    summary = Summary(seen)
    faulty, clean = ([site for site in seen.sites if bool(site.findings) == has] for has in (True, False))
    sections = [_section(site, playground, is_drawn=n < MOST_CLEAN_FIGURES) for n, site in enumerate(clean)]
    folded = f"<summary><h2>No findings at {counted(len(clean), 'site')}</h2></summary>{''.join(sections)}"
    closing = "".join(f"<p>{escape(line.replace('`', ''))}</p>" for line in closing_lines(summary))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(headline(summary))} · scatter-ref</title>
<style>{stylesheet()}{(_STATIC / "page.css").read_text("utf-8")}</style>
<main>
<h1>{escape(headline(summary))}</h1>
{"".join(_section(site, playground, is_drawn=True) for site in faulty)}
{_list("unseen", "Not seen", list(summary.unseen))}
{_list("notes", "Notes, which fail nothing", note_lines(summary))}
{f'<details class="clean">{folded}</details>' if clean else ""}
<footer>{closing}<p>Made by scatter-ref {__version__}.</p></footer>
</main>
<script>{(_STATIC / "page.js").read_text("utf-8")}</script>
<script>{javascript()}</script>
</html>
"""


def framed(seen: Seen) -> str:
    """In a frame, the page's style and a notebook's keep apart. An untrusted notebook shows only the text."""
    style = "width:100%;height:40em;border:0"
    frame = f'<iframe title="Watched scatters" style="{style}" srcdoc="{escape(page(seen))}"></iframe>'
    text = f'<pre style="white-space:pre-wrap">{escape(table(Summary(seen)))}</pre>'
    return f"{text}<details><summary>Figures</summary>{frame}</details>" if seen.sites else text


def _breakable(text: str) -> str:
    return escape(text).replace("/", "/<wbr>").replace(".", ".<wbr>")


def _list(name: str, title: str, lines: list[str]) -> str:
    items = "".join(f"<li{' class=more' * line.startswith(' ')}>{escape(line.strip())}" for line in lines)
    return items and f'<section class="{name}"><h2>{title}</h2><ul>{items}</ul></section>'


def _section(site: Site, playground: str, is_drawn: bool) -> str:
    parts = [_source(line) for line in (site.caller, site.place.at) if line]
    parts += [_finding(site, finding) for finding in site.findings]
    try:
        if is_drawn:
            parts.append(_figures(site, playground))
        else:
            parts.append(f'<p class="quiet">Only the first {MOST_CLEAN_FIGURES} clean sites are drawn.</p>')
    except Exception as error:
        parts.append(f"<p>scatter-ref failed to draw this call: {escape(error_text(error))}</p>")
    within = f" ({escape(site.within)})" if site.within else ""
    calls = "" if site.findings else f' <span class="quiet">{counted(site.calls, "call")}</span>'
    return (
        f"<details{' open' if site.findings else ''}><summary><h2><code>{site.op}</code> "
        f"at {_breakable(str(site.place.at))}{within}{calls}</h2></summary>{''.join(parts)}</details>\n"
    )


def _finding(site: Site, finding: Finding) -> str:
    calls = share(site.calls_having(finding), site.calls)
    return (
        f'<p class="finding"><mark>{finding.kind}</mark> <span class="quiet">{calls}</span>'
        f'<br>{escape(finding.sentence)}<span class="fix">{escape(finding.mend)}</span></p>'
    )


def _source(line: Line) -> str:
    first, text = source_of(line)
    return text and f'<pre class="source"><small>{escape(str(first))}</small>{escape(text)}</pre>'


def _figures(site: Site, playground: str) -> str:
    """Of a large call with a finding, only the position that the finding speaks of is drawn."""
    example, note, whole = site.example, site.example_note, ""
    if not note and _largest(example) > MOST_VALUES:
        small = example.trace and excerpt(example.call, example.trace.grouped, example.findings)
        if small:
            whole = "" if site.findings else example.figure().drawing().html()
            example, note = small.explanation, small.origin
    caption = note and f"<h3>An excerpt</h3><p>{escape(note)}</p>"
    if (text := call_text(example, [finding.kind for finding in site.findings[:1]])) is None:
        reason = '<p class="quiet">The playground cannot show this, so there is no call text or link.</p>'
        return whole + caption + example.figure().drawing().html() + reason
    figure = example.figure().drawing(text).html(playground)
    return (
        f'{whole}{caption}{figure}<pre class="call" tabindex="0"><small>Call text</small>{escape(text)}</pre>'
    )


def call_text(example: Explanation, kinds: Sequence[str]) -> str | None:
    """Text that the playground can run, and for which it gives findings of these kinds."""
    call = example.call
    if _largest(example) > MOST_VALUES_IN_TEXT or any(array.dtype.kind == "V" for array in call.arrays):
        return None
    adds = call.declared.entry.framework.assignment.adds
    calls = [call]
    if call.statement.change in ("+", "-") and adds not in (None, call.op) and len(call.args) == 3:
        # Call text has the statement in one spelling, `x[i] += v`.
        target, index, sums = call.args
        with contextlib.suppress(IndexError, TypeError):
            calls.append(Call(str(adds), (target, index, sums - target[index])))
    for text in map(Call.text, calls):
        with contextlib.suppress(CallTextError):
            if {found.kind for found in Explanation(parse(text)[-1]).findings}.issuperset(kinds):
                return text
    return None


def _largest(example: Explanation) -> int:
    sizes = [example.plan.target.size, example.plan.address.size] if example.plan else [0]
    return max(*sizes, 0, *(array.size for array in example.call.arrays))
