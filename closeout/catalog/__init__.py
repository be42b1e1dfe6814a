"""Scenario files: finding them, reading them, and freezing a contract from one."""
