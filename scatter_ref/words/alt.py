"""A figure's alt text."""

from collections.abc import Sequence

from . import remarks
from .arithmetic import cell_equation
from .calls import behaviour
from .numbers import described, nested
from .panel import Panel
from .story import Story
from .wording import capitalized, joined, say, sentence


def alt_text(panels: Sequence[Panel], stories: Sequence[Story | None]) -> str:
    sentences: list[str] = []
    for panel, story in zip(panels, stories, strict=True):
        sentences.append(sentence(panel.call_line))
        inputs = [described(arg.name, arg.array) for arg in (story.plan.arguments if story else panel.arrays)]
        sentences += [text for text in dict.fromkeys(inputs) if text not in sentences]
        if story is None:
            assert panel.error is not None
            sentences.append(say("alt.refused", cause=panel.error.fault.detail))
            continue
        does, values = capitalized(behaviour(story.plan)), nested(story.result, 24)
        sentences.append(say("alt.result", behaviour=does, values=values))
        if story.collision is not None:
            sentences.append(sentence(cell_equation(story, story.collision, in_letters=False)))
        sentences += [*remarks.detours(story), remarks.unpromised(story.trace, story=story)]
    return joined(sentences)
