import tomllib
from datetime import date, timedelta
from pathlib import Path

import pytest

from tests.project.samples import CLEAN_TEST, DATASET, HEADER, HONEST_LOG, TRAIN, rules_in, table, write_split
from tests.support import run, run_json


def proposed(*arguments):
    result = run("init", "--dry-run", *arguments)
    assert result.exit_code == 0, result.stderr
    return tomllib.loads(result.stdout)


def day(number):
    return date(2024, 1, 1) + timedelta(number)


def test_init_then_audit_finds_the_leak(write):
    write_split(write, range(10), "data/")
    write("data/sample_submission.csv", "id,y\n1,0\n")
    assert run("init").exit_code == 0
    assert tomllib.loads(Path("leakcheck.toml").read_text()) == {
        "datasets": [{"data": ["data/train.csv", "data/test.csv"], "target": "y", "group": ["author"]}]
    }
    assert rules_in(run_json("audit")) == ["group-overlap"]


@pytest.mark.parametrize("before", ['# Ours.\n[project]\nname = "x"', '[project]\r\nname = "x"\r\n'])
def test_pyproject_is_added_to_and_otherwise_untouched(write, before):
    write_split(write)
    write("pyproject.toml", before)
    run("init")
    assert Path("pyproject.toml").read_bytes().startswith(before.encode())
    assert run("audit").exit_code == 0


@pytest.mark.parametrize(("name", "text"), [("leakcheck.toml", DATASET), ("pyproject.toml", "[project")])
def test_a_configuration_or_a_broken_file_is_left_alone(write, name, text):
    write_split(write)
    write(name, text)
    assert run("init").exit_code == 2
    assert Path(name).read_text() == text


def test_nothing_is_written_where_there_is_no_data(write):
    write(".venv/lib/train.csv", table(TRAIN))
    assert run("init").exit_code == 2
    assert not Path("leakcheck.toml").exists()


def test_roles_come_from_names_and_values(write):
    lines = [f"v{n},{n % 40},{n % 7},{20 + n % 40},{day(-9000 - n % 40)},{day(n)}" for n in range(200)]
    header = "visit_id,PatientID,ward_id,patient_age,birth_date,seen"
    write("train.csv", table([f"{line},{n % 2}" for n, line in enumerate(lines[:150])], f"{header},relapse"))
    write("test.csv", table(lines[150:], header))
    (dataset,) = proposed()["datasets"]
    del dataset["data"]
    assert dataset == {"target": "relapse", "id": "visit_id", "group": ["PatientID"], "time": "seen"}
    assert '# group = ["PatientID", "ward_id"]' in run("init", "--dry-run").stdout


def test_a_forecast_gets_a_series_and_passes(write):
    lines = [f"{n % 8},{day(n // 8)},{n * 7919 % 1013},{'train' if n < 320 else 'test'}" for n in range(400)]
    write("sales.csv", table(lines, "store,date,sales,split"))
    run("init")
    assert proposed()["datasets"] == [{"data": ["sales.csv"], "series": "store", "time": "date"}]
    assert run("audit").exit_code == 0


def test_each_layout_is_one_dataset(write):
    write_split(write, folder="both/news_")
    write_split(write, folder="both/blogs_")
    for shard in range(6):
        write(f"shards/train/part-{shard}.csv", table(TRAIN[shard::6]))
    write("shards/test/part-0.csv", table(CLEAN_TEST))
    write("apart/all.csv", table(TRAIN))
    write("apart/splits.csv", "split\n" + "train\n" * 100 + "test\n" * 20)
    write(
        "sorted/all.csv", table([f"{each},train" for each in 2 * TRAIN] + [f"{CLEAN_TEST[0]},test"], f"{HEADER},part")
    )
    write("raw/unsplit.csv", table(TRAIN))
    write("lightning_logs/version_0/metrics.csv", HONEST_LOG)
    found = proposed()
    assert [(each["data"], each.get("split-file")) for each in found["datasets"]] == [
        (["both/blogs_train.csv", "both/blogs_test.csv"], None),
        (["both/news_train.csv", "both/news_test.csv"], None),
        (["shards/train/part-*.csv", "shards/test/part-*.csv"], None),
        (["apart/all.csv"], "apart/splits.csv"),
        (["sorted/all.csv"], None),
    ]
    assert found["logs"] == [{"paths": ["lightning_logs"]}]


def test_a_lone_table_is_proposed_with_a_word_on_its_split(write):
    write("all.csv", table(TRAIN))
    assert "No split was found" in run("init").stdout
    assert run("audit").exit_code == 2


def test_odd_names_stay_text(write):
    name = 'a "b"\\\n[[logs]]\x7f é'
    header = '"{}",length,score,y'.format(f"{name} user_id".replace('"', '""'))
    write("a'b.csv", table(TRAIN, header))
    write("c.csv", table(CLEAN_TEST, header))
    found = proposed("train=a'b.csv", "test=c.csv")
    assert found == {
        "datasets": [{"data": ["train=a'b.csv", "test=c.csv"], "target": "y", "group": [f"{name} user_id"]}]
    }


def test_the_file_keeps_its_permissions(write):
    write_split(write)
    path = Path(write("pyproject.toml", "[project]\n"))
    path.chmod(0o600)
    before = path.stat().st_mode
    assert run("init").exit_code == 0
    assert path.stat().st_mode == before
