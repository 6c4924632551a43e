"""The playground. `bridge` runs in the browser's worker, `static` on the page, and the rest in the build."""
