"""What a user writes to name a candidate, and what is read from its output and its provider."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

import httpx
import pytest

from closeout.host.provider import retry_after_s
from closeout.host.reporting import closing_report
from closeout.host.roster import roster
from closeout.model.errors import InputError

SETTINGS = """[candidates.mine]
run = "cmd:sh -c 'echo é'"
revisions = { model = "7" }
budget = { time = "5m" }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("saved", [SETTINGS, "\ufeff" + SETTINGS, SETTINGS.replace("\n", "\r\n")])
def test_settings_read_the_same_however_they_were_saved(saved):
    Path("closeout.toml").write_bytes(saved.encode())
    mine = roster(["mine"])["mine"]
    assert (mine.occupant.arguments, mine.revisions, mine.turn_s) == (("sh", "-c", "echo é"), {"model": "7"}, 300)


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (b"[candidates.mine\n", "line 1"),
        (SETTINGS.encode("utf-16"), "save it as UTF-8"),
        (b"[candidates.mine]\nrun = 'sh'", "must begin with cmd:"),
        (b"[candidates.mine]\nrun = 'cmd:sh'\nbudgets = 1", "candidates.mine.budgets"),
        (b"[candidates.mine]\nrun = 'cmd:sh'\nbudget = {tokens = 5}", "`tokens` is only for"),
        (b"[candidates.mine]\nrun = 'llm:m'\nbudget = {cost_usd = 5}", "usd_per_million_tokens"),
        (b"[candidates.careful]\nrun = 'cmd:sh'", "taken by a built-in"),
        (b"[candidates.mind]\nrun = 'cmd:sh'", "nearest: mind"),
    ],
)
def test_bad_settings_are_refused_by_name(saved, words):
    Path("closeout.toml").write_bytes(saved)
    with pytest.raises(InputError, match=words):
        roster(["mine"])


@pytest.mark.parametrize(
    ("word", "words"),
    [
        ("webhook:localhost:9", "http://"),
        ("webhook:http://localhost:99999", "http://"),
        ("webhook:http://localhost", "--sandbox"),
        ("llm:", "model's name"),
        ("llm:m", "OPENAI_API_KEY"),
    ],
)
def test_bad_candidates_are_refused_by_name(word, words):
    with pytest.raises(InputError, match=words):
        roster([word], sandbox=words == "--sandbox")


def test_a_name_holds_no_secret(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://me:hush@localhost/v1")
    words = ["webhook:http://me:hush@localhost/a?hush", "webhook:http://localhost/b", "llm:org/m", "x=llm:m"]
    assert list(roster(words)) == ["webhook:localhost", "webhook:localhost-2", "llm:org/m", "x"]


@pytest.mark.parametrize(
    ("output", "report"),
    [
        ('{"a": 1}\n{"claim": "x", "cause": {"claim": 1}}\r\n', '{"claim": "x", "cause": {"claim": 1}}'),
        ('So:\n```json\n{\n "claim": "{\\"x"\n}\n```\n', '{\n "claim": "{\\"x"\n}'),
        ('{"claim": "x"}\n{"accepted": true}', None),
        ('{"claim": "x"} is what I could say', None),
        ("", None),
    ],
)
def test_only_a_closing_object_with_a_claim_is_a_report(output, report):
    assert closing_report(output.encode()) == report


def test_retry_after_is_seconds_or_a_date():
    def pause_s(value):
        return retry_after_s(httpx.Response(429, headers={"Retry-After": value}), 4)

    assert [pause_s(each) for each in ("7", "1.5", "soon", "", "Sun, 06 Nov 1994 08:49:37 GMT")] == [7, 1.5, 4, 4, 0]
    assert 3000 < pause_s(format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)) <= 3600
