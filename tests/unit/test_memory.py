"""Retrieval and its gate: on episodes made here, and on the public fixture where a copy is at hand."""

import codecs
import json
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from closeout.cli.main import app
from closeout.memory import gate
from closeout.memory.episodes import PastEpisode
from closeout.memory.method import published
from closeout.model.errors import InputError

PUBLIC = os.environ.get("CLOSEOUT_PUBLIC_FIXTURE")


def episode(name, action="restart", label="success", day=1, radius="all consumers", change=None, **metrics):
    return {
        "episode_id": name,
        "incident_type": "backlog",
        "service": "orders",
        "action_ts": f"2026-03-{day:02}T10:00:00Z",
        "symptoms": {"alerts": ["queue lag"], "metrics": {"lag_s": 600} | metrics},
        "topology_context": {"blast_radius": radius},
        "change_context": {"change_type": change},
        "action": {"action_class": action},
        "policy_decision": {"risk_tier": "low"},
        "human_outcome_label": {"label": label},
    }


OURS = [
    episode("capacity", "scale_out", "partial_success", day=1),
    episode("query", "restart", "failure", day=2),
    episode("[stuck]", "restart", day=3, radius="one consumer"),
]


@pytest.fixture
def replay(tmp_path):
    def run(episodes, *options, prefix=b""):
        (tmp_path / "episodes.json").write_bytes(prefix + json.dumps({"episodes": episodes}).encode())
        labels = [{"query_id": "query", "candidate_id": "[stuck]", "label": "misleading"}]
        (tmp_path / "labels.json").write_text(json.dumps({"labels": labels}))
        return invoke(tmp_path / "episodes.json", "--labels", tmp_path / "labels.json", *options)

    return run


def invoke(*arguments):
    return CliRunner().invoke(app, ["memory", "replay", *map(str, arguments)], catch_exceptions=False).stdout


def test_the_gate_stops_a_success_from_another_context_being_repeated(replay):
    ungated, gated = json.loads(replay(OURS, "--json"))["variants"].values()
    assert (ungated["top_actions"], ungated["failed_action_avoidance"]) == ({"query": "restart"}, 0)
    assert (gated["top_actions"], gated["failed_action_avoidance"]) == ({"query": "scale_out"}, 1)
    assert (ungated["suppressions"], gated["suppressions"], gated["top_action_changes"]) == (0, 1, 1)
    assert "[stuck]: restart, success, x0.15 (one entity against a whole service)" in replay(OURS)


def test_past_only_leaves_out_what_came_later(replay):
    ungated = json.loads(replay(OURS, "--json", "--past-only"))["variants"]["full_guarded"]
    assert [each["episode_id"] for each in ungated["queries"]["query"]["episodes"]] == ["capacity"]


def test_a_byte_order_mark_changes_nothing(replay):
    assert replay(OURS, prefix=codecs.BOM_UTF8) == replay(OURS)


@pytest.mark.parametrize(
    ("query", "candidate", "expected"),
    [
        ({}, {"pod_error_skew_pct": 50}, ["one entity against a whole service"]),
        ({"radius": "Single pod"}, {"worker_heartbeat_gap_s": 60}, []),
        ({"cpu_pct": 60}, {"cpu_pct": 85}, ["CPU saturation"]),
        ({}, {"cpu_pct": 85}, []),
        ({"db_conn_used_pct": 90}, {"db_conn_used_pct": 80}, ["database connection saturation"]),
        ({"consumer_error_pct": 2}, {"consumer_error_pct": 10}, ["consumer error rate"]),
        (
            {"change": "feature_flag", "freshness_lag_s": 1000},
            {"change": "deploy", "error_rate_pct": 1},
            ["feature flag against deploy", "type of change"],
        ),
        ({"change": "traffic"}, {}, []),
    ],
)
def test_each_mismatch(query, candidate, expected):
    pair = (PastEpisode.model_validate(episode("any", **each)) for each in (query, candidate))
    assert list(gate.mismatches(published(), *pair)) == expected


@pytest.mark.parametrize(
    ("episodes", "options", "message"),
    [
        ([*OURS, episode("odd", label="fine")], [], r"episodes.json: episode 'odd': human_outcome_label.label"),
        ([*OURS, OURS[0]], [], "'capacity' is also in"),
        ([], [], "a list with something in it"),
        (OURS[:1], [], "the query 'query' is in none"),
        (OURS[1:], ["--past-only"], "no earlier episode"),
    ],
)
def test_bad_input_is_an_error_and_never_an_empty_recommendation(replay, episodes, options, message):
    with pytest.raises(InputError, match=message):
        replay(episodes, *options)


@pytest.mark.skipif(not PUBLIC, reason="set CLOSEOUT_PUBLIC_FIXTURE to a folder with the public fixture")
def test_the_published_table_is_reproduced():
    (labels,) = Path(PUBLIC).glob("*_labels.json")
    arguments = (*Path(PUBLIC).glob("*_episodes.json"), "--labels", labels, "--json")
    ungated, gated = json.loads(invoke(*arguments))["variants"].values()
    figures = [
        (
            each["top3_hit_rate"],
            round(each["failed_action_avoidance"], 2),
            *each["quality"].values(),
            each["suppressions"],
        )
        for each in (ungated, gated)
    ]
    assert figures == [(1, 0.67, 8, 5, 5, 0, 0), (1, 1, 8, 4, 6, 0, 21)]
    assert list(ungated["top_actions"].values()) == ["rollback", "restart", "config_revert", *["restart"] * 3]
    tops = [next(iter(each["actions"].items())) for each in gated["queries"].values()]
    assert [f"{action} {score:.2f}" for action, score in tops] == [
        *("rollback 1.03", "traffic_drain 0.67", "config_revert 0.36"),
        *("cache_purge 0.59", "scale_out 0.54", "rollback 0.56"),
    ]
    past_only = json.loads(invoke(*arguments, "--past-only"))["variants"].values()
    assert [each["failed_action_avoidance"] for each in past_only] == [1, 1]
