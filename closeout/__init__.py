"""Closeout shows whether a remediation agent really closed an incident."""
