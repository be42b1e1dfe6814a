"""`closeout list`. It imports no model and no candidate, since that would take most of a second."""

import json
from pathlib import Path

from closeout.catalog import shelf
from closeout.model.vocabulary import FAULTS

CANDIDATES = Path(__file__).with_name("candidates.json")
"""The docstrings of the registry's listed candidates. A test keeps it current."""


def listing() -> str:
    sections = {
        f"Scenarios of the {suite} suite": {name: shelf.summary(suite, name) for name in names}
        for suite, names in shelf.suites().items()
    }
    sections["Candidates"] = json.loads(CANDIDATES.read_bytes()) | {
        "cmd:COMMAND": "Your own program.",
        "webhook:URL": "Your own service, which takes Alertmanager's payload.",
        "llm:MODEL": "A model behind an OpenAI-compatible endpoint, with the gateway's tools.",
        **_named(),
    }
    sections["Faults"] = {str(name): about for name, about in FAULTS.items()}
    return "\n\n".join(
        "\n".join([title, *(f"  {name:<24} {about}" for name, about in rows.items())])
        for title, rows in sections.items()
    )


def _named() -> dict[str, str]:
    if not Path("closeout.toml").exists():
        return {}
    from closeout.host import settings

    return {name: f"A {entry.kind}: candidate from {settings.FILE}." for name, entry in settings.named().items()}
