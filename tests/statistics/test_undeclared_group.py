import shlex
from datetime import date
from functools import partial

import numpy as np
import polars as pl
import pytest

from leakcheck.data.opening import open_dataset
from leakcheck.evidence.links.link import all_links
from leakcheck.settings import DataSettings
from tests.statistics import tables
from tests.statistics.tables import at_random, entities, held_out, noise, visits
from tests.support import run_json

found = partial(tables.found, "undeclared-group")
columns_found = partial(tables.columns_found, "undeclared-group")
WHO = pl.col("who")
SERIAL = pl.int_range(pl.len()).over("who")


@pytest.mark.parametrize("spelling", [WHO, pl.format("p{}", WHO), WHO * 7_919 % 100_003, pl.format("Dr A {}", WHO)])
def test_an_entity_is_found_by_its_data_and_every_crossing_row_is_counted(spelling):
    table = at_random(entities(count=300).with_columns(who=spelling))
    (finding,) = found(table)
    train, test = (table.filter(split=name)["who"].to_list() for name in ("train", "test"))
    assert (finding.severity, finding.columns, finding.details["flag"]) == ("warning", ("who",), "--group who")
    assert finding.rows == sum(each in train for each in test)
    assert finding.details["groups"] == len(set(train) & set(test))
    assert list(finding.charts[0].series[0].x) == list(finding.details["agreement"])


def test_a_name_lowers_the_bar_but_is_not_enough():
    assert not found(at_random(entities(effect=0).rename({"who": "patient_id"})))
    slight = at_random(entities(effect=0.35, rows=3_000))
    assert not found(slight)
    assert columns_found(slight.rename({"who": "patient_id"})) == ["patient_id"]


def test_agreement_in_the_target_alone_is_enough():
    ages = np.random.default_rng(1).uniform(18, 80, 100)
    table = entities(effect=0)
    assert columns_found(at_random(table.with_columns(y=ages[table["who"]])), target="y") == ["who"]


def test_a_few_devices_that_mark_every_column_are_entities():
    assert columns_found(at_random(entities(count=14, effect=2).with_columns(pl.format("d{}", WHO)))) == ["who"]


def test_an_entity_shows_once_the_visits_are_allowed_for():
    assert columns_found(at_random(visits(count=12))) == ["who"]


def test_a_placeholder_does_not_hide_the_entities():
    table = entities(rows=2_000).with_columns(who=pl.when(WHO < 50).then(pl.lit("?")).otherwise(pl.format("p{}", WHO)))
    assert columns_found(at_random(table)) == ["who"]


@pytest.mark.parametrize("levels", [3, 7, 12])
def test_a_category_that_predicts_the_target_is_no_entity(levels):
    table = entities(count=levels, effect=0).with_columns(y=pl.col("x0") + WHO * 5 % 7, who=pl.format("k{}", WHO))
    assert not found(at_random(table), target="y")


def test_a_quantity_is_no_entity_however_much_it_explains():
    assert not found(at_random(entities(count=60, effect=0).with_columns(a=WHO**2, b=pl.col("x0") + WHO / 5)))


def test_a_category_with_a_code_and_a_parent_is_no_entity():
    table = entities(count=40, effect=0)
    assert not found(at_random(table.with_columns(a=pl.format("k{}", WHO * 7 % 40), b=pl.format("r{}", WHO % 4))))


def test_copied_rows_do_not_make_a_count_an_entity():
    table = entities(count=5_000, effect=0)
    assert not found(at_random(pl.concat([table] * 3)))


def test_the_entity_is_named_and_not_its_attribute():
    table = entities().with_columns(a=WHO * 37 % 45).select("a", pl.exclude("a"))
    assert columns_found(at_random(table)) == ["who"]
    assert not found(at_random(table), group="who")


def test_a_second_entity_is_found_beside_a_declared_one():
    first, second = entities(rows=3_000), entities(rows=3_000, seed=1)
    table = first.with_columns(pl.col("x0") + second["x0"], other=second["who"])
    assert columns_found(at_random(table), group="who") == ["other"]


@pytest.mark.parametrize("role", ["group", "subgroup", "exclude", "target", "id", "time"])
def test_a_column_with_a_role_is_left_alone(role):
    assert not found(at_random(entities()), **{role: "who"})


def test_an_entity_that_stays_in_one_split_passes():
    assert not found(held_out(entities(), WHO % 5 == 0))


@pytest.mark.parametrize(
    "spelling",
    ["S{}_{}", "study-A-{}-take{}", "P{}V{}", "scans/p{}/{}.png", "all scans/p{}_{}.left.png", "a.{}.{}"],
)
@pytest.mark.parametrize("role", [[], ["--id", "name"]])
def test_the_flag_for_a_prefix_declares_exactly_the_entity(spelling, role, tmp_path):
    table, path = at_random(entities(count=200)), tmp_path / "d.csv"
    table.with_columns(name=pl.format(spelling, WHO, SERIAL)).drop("who").write_csv(path)
    (finding,) = run_json("audit", path, *role, "--select", "undeclared-group")["findings"]
    (declared,) = run_json("audit", path, *role, *shlex.split(finding["details"]["flag"]), "--select", "groups")[
        "findings"
    ]
    (exact,) = tables.found("group-overlap", table, group="who")
    assert finding["columns"] == ["name"]
    assert (declared["rule"], declared["rows"], finding["rows"]) == ("group-overlap", exact.rows, exact.rows)


def test_a_column_of_a_composite_id_can_be_an_entity():
    assert columns_found(at_random(entities().with_columns(n=SERIAL)), id="who+n") == ["who"]


def test_a_prefix_that_spells_the_declared_time_is_no_entity():
    table = entities().with_columns(name=pl.format("d{}_{}", WHO, SERIAL))
    assert not found(at_random(table), time="who")


def test_a_folder_for_each_class_is_no_entity():
    table = entities(count=30, effect=0).with_columns(path=pl.format("images/c{}/{}.png", WHO, SERIAL))
    assert not found(at_random(table.with_columns(pl.format("c{}", WHO))), target="who")


@pytest.mark.parametrize(
    ("options", "flag"), [({"time": "v"}, "--series who"), ({}, "--time v --series who")], ids=["declared", "not"]
)
def test_a_split_ordered_by_time_asks_for_a_series(options, flag):
    table = held_out(visits(), pl.col("v") >= 6)
    assert [each.details["flag"] for each in found(table, **options)] == [flag]
    assert not found(table, time="v", series="who")
    assert [each.details["flag"] for each in found(at_random(visits()), **options)] == ["--group who"]


def test_a_date_orders_the_split_without_being_declared():
    table = entities().with_columns(seen=pl.lit(date(2024, 1, 1)) + pl.duration(days=pl.int_range(pl.len())))
    (finding,) = found(held_out(table, np.arange(1_000) >= 800))
    assert finding.details["flag"] == "--time seen --series who"


@pytest.mark.parametrize("is_sorted", [True, False])
def test_small_entities_are_found_in_a_table_far_larger_than_the_sample(is_sorted):
    table = entities(count=100_000, rows=300_000).with_columns(name=pl.format("S{}_{}", WHO, SERIAL))
    table = at_random(table.sort("who") if is_sorted else table)
    assert columns_found(table.drop("name")) == ["who"]
    assert columns_found(table.drop("who")) == ["name"]


def test_spilling_changes_nothing():
    table = at_random(entities(count=10_000, rows=25_000))
    assert found(table, memory="2MB") == found(table) != []


def test_an_entity_at_the_edge_of_a_wide_table_is_found():
    table = (noise(columns=200) * 10).select(pl.all().round().name.prefix("g")).with_columns(entities())
    assert columns_found(at_random(table), target="x0") == ["who"]


@pytest.mark.parametrize(("count", "options", "links"), [(100, {}, 1), (100, {"time": "v"}, 0), (12, {}, 0)])
def test_many_entities_without_a_time_are_an_uncertain_link(count, options, links):
    with open_dataset(visits(count), DataSettings.of(options)) as data:
        assert [each.is_certain for rule, each in all_links(data) if rule == "undeclared-group"] == [False] * links
