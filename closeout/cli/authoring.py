"""`closeout new` and `closeout check`."""

import typer

app = typer.Typer(rich_markup_mode=None)
