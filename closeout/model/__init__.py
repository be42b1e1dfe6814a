"""The records that every other part exchanges. Nothing here imports the rest of Closeout."""
