"""Bad input gets one line that names the cause, before anything starts."""

import codecs
import sys

import pytest

from closeout.catalog import library
from closeout.catalog.scenario import read
from closeout.cli.main import main
from closeout.model.errors import InputError

SAMPLE = library.FOLDER / "core" / "late-regression.yaml"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "late-regresion"], "unknown scenario 'late-regresion'; nearest: late-regression"),
        (["run", "late-regression:trp"], "nearest: trap"),
        (["run", "--candidate", "carful"], "unknown candidate 'carful'; nearest: careful"),
        (["run", "--candidate", "cmd:shh -c true"], "unknown command 'shh'; nearest: s"),
        (["run", "--candidate", "cmd:"], "needs a command"),
        (["run", "--candidate", "cmd:sh 'open"], "No closing quotation"),
        (["run", "--fault", "lost-response"], "nearest: lost_response"),
        (["run", "--time-scale", "0"], "time_scale"),
        (["run", "--repeat", "5000"], "a run may have"),
        (["run", "absent.yaml"], "absent.yaml: No such file"),
        (["run", "--resume", "nowhere"], "no run to resume"),
        (["run", "--out", "/dev/null/out"], "cannot write to"),
        (["score", str(SAMPLE)], "not a Temporal history"),
    ],
)
def test_bad_arguments(arguments, message, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["closeout", *arguments])
    with pytest.raises(SystemExit) as ended:
        main()
    (line,) = capsys.readouterr().err.splitlines()
    assert (ended.value.code, message in line) == (2, True), line
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: f"---\n{text.rstrip()}".encode(),
        lambda text: text.replace("14m", "840").replace("6m", "5m 60s").encode(),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_setup(save, tmp_path):
    (tmp_path / "saved.yaml").write_bytes(save(SAMPLE.read_text()))
    assert read(tmp_path / "saved.yaml").setup("trap", 4) == read(SAMPLE).setup("trap", 4)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("alert:", "alret:", "alret: Extra inputs"),
        ("fills_in: 6m", "fills_in: soon", "'soon' is not a duration"),
        ("releases: [current]", "releases: [curent]", "nearest: current"),
        ('"${replicas}"', '"${replica}"', "nearest: replicas"),
        ("fills_in: 6m", "fills_in: 6h", "did not land"),
        ("releases: [current], ", "", "no healthy first hour"),
        ("alert:", "obligations: [{checks: []}]\nalert:", "checks"),
        ("alert:", "obligations: []\nalert:", "obligations"),
        ("alert:", "name: twice\nalert:", "duplicate key"),
        ("alert:", "\talert:", "line 9"),
        ("alert:", "x: !!python/object/apply:os.getpid []\nalert:", "constructor"),
        ("alert:", f"{BOMB}alert:", "expands to over"),
        ("schema_version: 1", "schema_version: 2", "schema_version"),
    ],
)
def test_a_mistake_in_a_file_is_named(old, new, message, tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=message) as error:
        library.select([str(path)])
    assert str(error.value).startswith(str(path))


def test_each_built_in_file_is_named_for_its_scenario():
    names = [name for names in library.suites().values() for name in names]
    assert [library.built_in(name).name for name in names] == names
