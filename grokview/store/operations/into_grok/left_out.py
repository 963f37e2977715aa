"""What a fork into grok does not take along, and how to say so."""

from collections import Counter
from typing import Literal, get_args

from grokview.store.sources.grok.state.change import counted

Loss = Literal[
    "thoughts",
    "injected",
    "images",
    "subagents",
    "branches",
    "summarised",
    "unreadable summaries",
    "shortened",
    "outgrown",
    "edits",
]

# The noun that is counted, and the sentence about it.
_WORDS: dict[Loss, tuple[str, str]] = {
    "thoughts": ("thought", "The model is not sent the other model's reasoning ({})."),
    "injected": (
        "message",
        "The other tool's own instructions, reminders and attached files are left out ({}).",
    ),
    "images": ("image", "A note stands in for {} that xAI would refuse, or that is not stored."),
    "subagents": ("subagent", "Of {}, only the task and the report are copied."),
    "branches": ("prompt", "What was rewound stays behind ({})."),
    "summarised": (
        "prompt",
        "The model starts from the last compaction, whose summary stands for {}.",
    ),
    "unreadable summaries": (
        "compaction",
        "The summary of {} cannot be read, so the model gets the turns themselves.",
    ),
    "shortened": ("message", "To fit the context window, the model gets {} shortened."),
    "outgrown": ("prompt", "To fit the context window, the model lacks the oldest work (of {})."),
    "edits": ("prompt", "grokview's rewind can take back the edits of {}, but grok's own cannot."),
}


def sentences(losses: Counter[Loss]) -> list[str]:
    said = []
    for loss in get_args(Loss):
        noun, sentence = _WORDS[loss]
        if losses[loss]:
            said.append(sentence.format(counted(losses[loss], noun)))
    return said
