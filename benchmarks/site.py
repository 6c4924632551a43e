"""How long the site takes to build, cold and after an edit: `python -m benchmarks.site`."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
CORES = 2
COLD_TARGET, EDIT_TARGET = 90, 5


def build(folder: Path) -> tuple[float, float]:
    """Wall-clock and processor seconds."""
    options = [
        "-q",
        "--fail-on-warning",
        "-j",
        str(CORES),
        "-c",
        ROOT,
        "-d",
        folder / "doctrees",
        folder / "docs",
        folder / "html",
    ]
    start, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, "-m", "sphinx", *options], cwd=ROOT, check=True)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, used


def figures_in(page: Path) -> int:
    return page.read_text("utf-8").count('<div class="scatter-figure')


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for source in ("docs", "figures", "audits"):
            shutil.copytree(ROOT / source, folder / source)
        cold = build(folder)
        counts = {
            page.relative_to(folder / "html"): figures_in(page) for page in folder.glob("html/**/*.html")
        }
        fullest = max(counts, key=counts.__getitem__).with_suffix(".md")
        rows = [
            (f"Cold: {len(counts)} pages, {sum(counts.values())} figures", *cold, COLD_TARGET),
            ("Nothing changed, which is Sphinx's own cost", *build(folder), None),
        ]
        with (folder / "docs" / fullest).open("a") as page:
            page.write("\nOne more sentence.\n")
        rows.append(
            (f"After an edit to {fullest}, {max(counts.values())} figures", *build(folder), EDIT_TARGET)
        )
    print(f"| Build with {CORES} processes | Time | Processor time | Target |\n|---|--:|--:|--:|")
    for title, wall, used, target in rows:
        goal = "" if target is None else f"{target} s" + " (missed)" * (wall > target)
        print(f"| {title} | {wall:.1f} s | {used:.1f} s | {goal} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
