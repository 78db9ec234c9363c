import os
import sys
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image, ImageOps
from sklearn.datasets import load_digits, load_sample_images

import leakcheck
from leakcheck.errors import InputError
from tests.links.support import links_of, partners
from tests.support import findings, only, run, run_json

RULE = "duplicate-images"
PHOTOS = load_sample_images().images


def encoded(image, format="PNG", **options):
    saved = BytesIO()
    image.save(saved, format, **options)
    return saved.getvalue()


def photo(number):
    top, left = 90 + 60 * (number // 2 % 4), 110 + 80 * (number // 8)
    return Image.fromarray(PHOTOS[number % 2][top : top + 96, left : left + 128])


def grey(values):
    return Image.fromarray(np.clip(values, 0, 255).round().astype(np.uint8))


def scan(seed, noise, lesion):
    """One chest for all patients."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[-1:1:96j, -1:1:96j]
    chest = 170 - 100 * (((abs(x) - 0.42) / 0.3) ** 2 + (y / 0.7) ** 2 < 1) + 15 * np.sin(25 * y + 6 * x * x)
    spot = np.exp(-((x - 0.1 - seed % 4 * 0.2) ** 2 + (y + 0.8 - seed // 4 * 0.2) ** 2) / 0.005)
    return grey(chest + lesion * spot + random.normal(0, noise, chest.shape))


def audit(write, train, test, **options):
    files = {"train": train, "test": test}
    data = {
        split: pl.DataFrame({"file": [write(f"{split}{row}.png", content) for row, content in enumerate(contents)]})
        for split, contents in files.items()
    }
    return leakcheck.audit(data, image="file", select=RULE, **options)


EDITS = {
    "same bytes": encoded,
    "jpeg": lambda image: encoded(image, "JPEG", quality=60),
    "webp": lambda image: encoded(image, "WEBP"),
    "smaller": lambda image: encoded(image.resize((64, 48)), "JPEG"),
    "stretched": lambda image: encoded(image.resize((300, 300))),
    "mirrored": lambda image: encoded(ImageOps.mirror(image), "JPEG"),
    "upside down": lambda image: encoded(ImageOps.flip(image)),
    "turned": lambda image: encoded(image.rotate(90, expand=True)),
    "grey": lambda image: encoded(image.convert("L")),
    "with alpha": lambda image: encoded(image.convert("RGBA")),
}


@pytest.mark.parametrize("edit", EDITS)
def test_copies_are_found_with_their_partners(write, edit):
    report = audit(
        write, [encoded(photo(each)) for each in range(12)], [EDITS[edit](photo(each)) for each in range(6, 18)]
    )
    assert partners(report, RULE) == {row: row + 6 for row in range(6)}
    finding = only(report, RULE)
    assert (finding.severity, finding.details["identical"]) == ("error", 6 if edit == "same bytes" else 0)
    example = finding.examples[0]
    assert example.similarity > 0.95
    assert {Image.open(BytesIO(side.thumbnail)).format for side in (example.subject, example.partner)} == {"JPEG"}


@pytest.mark.parametrize(("noise", "lesion"), [(4, 0), (0, 25), (3, 30)])
def test_among_scans_that_look_alike_only_the_copy_is_found(write, noise, lesion):
    scans = [scan(seed, noise, lesion) for seed in range(30)]
    test = [encoded(scans[3], "JPEG", quality=85), *map(encoded, scans[20:])]
    assert partners(audit(write, map(encoded, scans[:20]), test), RULE) == {0: 3}


def test_among_many_digits_only_the_copies_are_found(write):
    digits = [grey(each * 16) for each in load_digits().images[:900]]
    test = [*(encoded(each, "BMP") for each in digits[:50]), *map(encoded, digits[700:])]
    assert partners(audit(write, map(encoded, digits[:700]), test), RULE) == {row: row for row in range(50)}


def test_variants_on_each_side_do_not_hide_the_copy_across(write):
    train = [encoded(photo(0), "JPEG", quality=quality) for quality in range(90, 98)]
    test = [encoded(photo(0).resize((64, 48)), compress_level=level) for level in range(8)]
    assert only(audit(write, train, test), RULE).rows == 8


def test_depth_colour_and_transparency_tell_pictures_apart(write):
    def deep(number):
        return Image.fromarray(np.asarray(photo(number).convert("L"), np.uint16) * 200 + 300)

    def icon(number):
        return Image.merge("LA", [Image.new("L", (128, 96)), photo(number).convert("L")])

    def tinted(colour):
        return ImageOps.colorize(photo(4).convert("L"), "black", colour)

    train = [deep(0), icon(2), tinted((255, 0, 0)), Image.new("L", (20, 20), 7)]
    test = [deep(1), icon(3), tinted((0, 130, 0)), Image.new("L", (30, 30), 7), ImageOps.mirror(deep(0))]
    assert partners(audit(write, map(encoded, train), map(encoded, test)), RULE) == {4: 0}


def test_animations_that_start_alike_are_not_copies(write):
    one, other = (encoded(photo(0), "GIF", save_all=True, append_images=[photo(last)]) for last in (1, 2))
    assert {each.severity for each in findings(audit(write, [one], [other]), RULE)} == {"note"}


def test_unreadable_files_are_named_and_compared_by_their_bytes(write):
    write("a.dcm", "DICM one"), write("b.dcm", "DICM one"), write("cut.png", encoded(photo(0))[:900])
    write("empty.png", b""), write("empty2.png", b""), os.mkfifo("pipe.png")
    tests = ["b.dcm", "cut.png", "gone.png", "empty2.png", "pipe.png", "x" * 5000]
    write("d.csv", "file,split\na.dcm,train\nempty.png,train\n" + "".join(f"{name},test\n" for name in tests))
    report = run_json("audit", "d.csv", "--image", "file", "--select", RULE)
    found = [each for each in report["findings"] if each["splits"][-1] == "test"]
    assert [(each["severity"], each["rows"], each["examples"][0]["cells"]["file"]) for each in found] == [
        ("error", 1, "b.dcm"),
        ("warning", 4, "gone.png"),
        ("warning", 1, "cut.png"),
        ("note", 1, "b.dcm"),
    ]


def test_a_split_with_no_readable_file_is_refused(write):
    write("a.png", encoded(photo(0))), write("d.csv", "file,split\na.png,train\nb.png,test\n")
    result = run("audit", "d.csv", "--image", "file")
    assert (result.exit_code, "d.csv:3" in result.stderr, "b.png" in result.stderr) == (2, True, True)


def test_the_extra_is_named_when_pillow_is_absent(write, monkeypatch):
    content = encoded(photo(0))
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.raises(InputError, match=r"\.\[images\]"):
        audit(write, [content], [content])


def test_a_path_is_from_its_data_file_or_else_the_working_folder(write):
    for name, number in (("a/1.png", 0), ("b/1.png", 1), ("1.png", 2), ("more/2.png", 0)):
        write(name, encoded(photo(number)))
    data = [write("a/train.csv", "file,y\n1.png,0\n"), write("b/test.csv", "file,y\n1.png,0\nmore\\2.png,1\n")]
    assert partners(leakcheck.audit(data, image="file", select=RULE), RULE) == {1: 0}


@pytest.mark.parametrize("layout", ["{split}/{label}", "images/{split}/{label}/more", "{label}/{split}"])
def test_folders_give_the_split_the_class_and_a_group(write, layout):
    images = [("Training", "cat", 0, 0), ("Training", "dog", 1, 1), ("val", "cat", 0, 2), ("val", "dog", 2, 1)]
    for split, label, patient, number in images:
        write(f"data/{layout.format(split=split, label=label)}/patient{patient}.PNG", encoded(photo(number)))
    write("data/val/.ipynb_checkpoints/copy.png", encoded(photo(0))), write("data/logo.png", encoded(photo(0)))
    Path("data/val/loop").symlink_to(Path("data").resolve())
    report = run_json("audit", "data", "--group", "path~(patient[0-9]+)")
    by_rule = {each["rule"]: each for each in report["findings"]}
    assert report["splits"] == {"train": 2, "validation": 2}
    assert (by_rule[RULE]["rows"], by_rule["group-overlap"]["rows"]) == (1, 1)
    assert by_rule[RULE]["examples"][0]["cells"]["label"] == "dog"
    assert any("1 image in data" in each for each in report["assumptions"])


def test_split_folders_may_be_given_apart_and_test_needs_no_classes(write):
    write("a/train/1.png", encoded(photo(0))), write("a/car/1.png", encoded(photo(1)))
    write("b/1.jpg", encoded(photo(0), "JPEG"))
    assert only(leakcheck.audit({"train": "a", "test": "b"}), RULE).examples[0].partner.cells["label"] == "train"
    assert run_json("audit", "a")["split_source"] == "simulated"


def test_all_copies_share_a_node_for_splitting(write):
    for name, edit in (("train/a.png", "same bytes"), ("train/b.jpg", "jpeg"), ("test/d.jpg", "mirrored")):
        write(f"data/{name}", EDITS[edit](photo(0)))
    write("data/train/c.png", encoded(photo(1)))
    assert links_of("data", RULE)[0].nodes.tolist() == [0, 0, 2, 0]


@pytest.mark.parametrize(
    ("train", "test", "given"), [("train_images", "test", None), ("eval/train", "eval/test", ["eval"])]
)
def test_a_folder_is_named_for_a_split_unless_it_holds_several(write, train, test, given):
    write(f"{train}/1.png", encoded(photo(0))), write(f"{test}/1.png", encoded(photo(0)))
    assert only(leakcheck.audit(given or [train, test]), RULE).splits == ("train", "test")


def test_a_crowd_of_scans_that_pixels_cannot_tell_apart_is_no_error(tmp_path):
    random = np.random.default_rng(0)
    body = 60 + 120 * np.hanning(96)[:, None] * np.hanning(96)
    for number in range(40):
        path = tmp_path / ("train" if number < 30 else "test") / f"{number}.jpg"
        path.parent.mkdir(exist_ok=True)
        Image.fromarray((body + random.normal(0, 1, body.shape)).astype(np.uint8)).save(path, quality=70)
    report = leakcheck.audit(tmp_path, select="duplicate-images")
    assert [finding.severity for finding in report.findings] == ["warning"]
