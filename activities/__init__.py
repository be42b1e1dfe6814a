"""Activities are thin calls to the lab, which makes each of them safe to repeat."""
