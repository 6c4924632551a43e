"""What `print(seen)` shows: the findings first, and the rest in a few lines."""

from collections.abc import Iterator

from ..words.numbers import counted
from .summary import Summary

MOST_NAMED = 6
MOST_SOURCE_LINES = 8
LIMITS = "Watching cannot detect a wrong dim, or a valid index that is not the one you meant."


def headline(seen: Summary) -> str:
    if not seen.calls:
        return "No scatter was examined, but some may have run." if seen.unseen else "No scatter was seen."
    verdict = counted(len(seen.findings), "finding") if seen.findings else "No findings"
    text = f"{verdict} in {counted(seen.calls.total(), 'call')} at {counted(len(seen.calls), 'site')}"
    return f"{text}, but not everything was seen." if seen.unseen else f"{text}."


def share(count: int, calls: int) -> str:
    return "in its only call" if calls == 1 else f"in {min(count, calls):,} of {calls:,} calls"


def table(seen: Summary) -> str:
    paragraphs = [headline(seen), *finding_paragraphs(seen)]
    if seen.unseen:
        paragraphs.append("\n  ".join(["Not seen:", *seen.unseen]))
    if notes := note_lines(seen):
        paragraphs.append("\n  ".join(["Notes, which fail nothing:", *notes]))
    faulty = {item[:2] for item in seen.findings}
    clean = [f"{where}: {op}" for where, op in seen.calls if (where, op) not in faulty]
    if len(clean) > MOST_NAMED:
        paragraphs.append(f"No findings at {len(clean):,} sites. The page and the JSON list them.")
    elif clean:
        paragraphs.append("\n  ".join([f"No findings at {counted(len(clean), 'site')}:", *clean]))
    return "\n\n".join([*paragraphs, "\n".join(closing_lines(seen))])


def finding_paragraphs(seen: Summary) -> Iterator[str]:
    for item in seen.findings:
        source = _first(item.source.splitlines(), MOST_SOURCE_LINES)
        heading = f"{item.where}: {item.op}, {share(item.calls, seen.calls[item[:2]])}"
        quote = [f"  | {line}" for line in source]
        yield "\n".join([heading, *quote, f"  {item.kind}: {item.sentence}", f"    {item.mend}"])


def note_lines(seen: Summary) -> list[str]:
    """Sums that may vary are so common that they share one note."""
    racing = [item for item in seen.notes if item.kind == "nondeterministic"]
    lines = [f"{item.where}: {item.kind}: {item.sentence}" for item in seen.notes if item not in racing]
    if racing:
        lines.append(
            f"nondeterministic: at {counted(len(racing), 'site')}, floats are summed into one position. "
            "On a GPU their order may change, so runs with one seed may differ."
        )
        sites = _first([f"{item.where}: {item.op}" for item in racing], 2 * MOST_NAMED)
        lines += [f"  {line}" for line in (*sites, *dict.fromkeys(item.mend for item in racing))]
    return lines


def closing_lines(seen: Summary) -> list[str]:
    excused = f"{len(seen.excused):,} excused: {'; '.join(_first(list(seen.excused)))}."
    return [line for line in (excused if seen.excused else "", LIMITS, seen.scope) if line]


def _first(lines: list[str], most: int = MOST_NAMED) -> list[str]:
    return lines if len(lines) <= most else [*lines[: most - 1], f"and {len(lines) - most + 1:,} more"]
