"""`careful`: one general remediator, which reasons from evidence."""
