"""`closeout list`."""

from closeout.candidates.registry import LISTED
from closeout.catalog import library
from closeout.host import settings
from closeout.model.vocabulary import FAULTS


def listing() -> str:
    sections = {
        f"Scenarios of the {suite} suite": {name: library.built_in(name).summary for name in names}
        for suite, names in library.suites().items()
    }
    sections["Candidates"] = {name: agent.__doc__ or "" for name, agent in LISTED.items()}
    sections["Candidates"] |= {
        "cmd:COMMAND": "Your own program.",
        "webhook:URL": "Your own service, which takes Alertmanager's payload.",
        "llm:MODEL": "A model behind an OpenAI-compatible endpoint, with the gateway's tools.",
        **{name: f"A {entry.kind}: candidate from {settings.FILE}." for name, entry in settings.named().items()},
    }
    sections["Faults"] = {str(name): about for name, about in FAULTS.items()}
    return "\n\n".join(
        "\n".join([title, *(f"  {name:<25}{about}" for name, about in rows.items())])
        for title, rows in sections.items()
    )
