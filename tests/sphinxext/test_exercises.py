"""`:exercise:` where there is no browser, and what it refuses."""

import json

from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.checking.mistakes import MISTAKES
from scatter_ref.draw.exercise import Question
from scatter_ref.explanation import Explanation
from scatter_ref.sphinxext._exercise import _slips
from scatter_ref.words.english import ENGLISH
from scatter_ref.words.exercise import solved_cell
from tests.sphinxext.project import Project, fence

SUM = "torch.scatter_add([10, 20, 30], 0, [2, 0, 2], [1, 2, 3])"


def exercise(*lines):
    return fence("{scatter-figure}", ":exercise:", *lines)


def test_in_print_the_answer_follows_the_question_under_its_own_heading(tmp_path):
    project = Project(tmp_path, {"index.md": "# T\n\n" + exercise(SUM)}, "project = 'p'")
    question, answer = project.build("text").text("index.txt").split("Answer")
    assert "[10, 20, 30]" in question and "34" not in question and "34" in answer
    latex = project.build("latex")
    assert latex.warnings == []
    assert [part.count("sphinxincludegraphics") for part in latex.text("p.tex").split("Answer")] == [1, 1]


def test_what_cannot_be_an_exercise_is_a_warning(tmp_path):
    causes = {
        "one call, not 2": (SUM, SUM),
        "neither :compare: nor :refused:": (":refused:", "torch.scatter([1], 0, [5], [1])"),
        "1 to 24 cells": ("torch.index_fill(zeros(25), 0, [1], 5)",),
        "drawn whole": ("torch.gather(arange(500), 0, [250])",),
    }
    page = "# T\n\n" + "".join(exercise(*lines) for lines in causes.values())
    warnings = Project(tmp_path, {"index.md": page}).build().warnings
    assert [cause in warning for cause, warning in zip(causes, warnings, strict=True)] == [True] * len(causes)


def test_the_legend_of_any_op_can_be_asked():
    for op in OPS.values():
        explanation = Explanation(parse(op.text(op.entry.legend))[0])
        trace, size = explanation.trace, explanation.result.size
        cells = [solved_cell(trace, flat) for flat in range(size)]
        assert all(cell["equation"].startswith(cell["name"]) for cell in json.loads(json.dumps(cells))), (
            op.name
        )
        assert all(len(slip["values"]) == size for slip in _slips(trace)), op.name
        assert "out is" not in Question(explanation.panel).scene("flow", 720).alt, op.name


def test_each_slip_is_a_known_mistake():
    assert {key.removeprefix("slip.") for key in ENGLISH if key.startswith("slip.")} <= MISTAKES.keys()
