"""`closeout report` and `closeout compare`."""

import typer

app = typer.Typer(rich_markup_mode=None)
