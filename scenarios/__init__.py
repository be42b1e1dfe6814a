"""The built-in scenario files. This package holds YAML only; `closeout.catalog` reads it."""
