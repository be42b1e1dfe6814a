"""The search attributes that episodes set, with their types in Temporal."""

SCENARIO = "CloseoutScenario"
VARIANT = "CloseoutVariant"
CANDIDATE = "CloseoutCandidate"
OUTCOME = "CloseoutOutcome"
FATAL = "CloseoutFatal"

ATTRIBUTES = dict.fromkeys((SCENARIO, VARIANT, CANDIDATE, OUTCOME), "Keyword") | {FATAL: "KeywordList"}
