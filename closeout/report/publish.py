"""Writes a run's three reports into its folder."""

from pathlib import Path

from closeout.report import junit, markdown
from closeout.report.page import page
from closeout.report.saved import SavedRun
from closeout.stack import home

PAGE = "report.html"
_WRITERS = {"summary.md": markdown.summary, "junit.xml": junit.render, PAGE: page.render}


def publish(run: SavedRun) -> list[Path]:
    withdraw(run.path)
    for name, render in _WRITERS.items():
        home.replace(run.path / name, render(run))
    return [run.path / name for name in _WRITERS]


def withdraw(folder: Path) -> None:
    """Called before the results change, so that no interruption leaves a report of other results."""
    for name in _WRITERS:
        (folder / name).unlink(missing_ok=True)
