from collections.abc import Iterator
from dataclasses import replace

from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.images.decoding import preview
from leakcheck.evidence.images.files import ImageFiles, State, image_files
from leakcheck.evidence.links.same_image import alike_image, same_image
from leakcheck.results.finding import Example, Finding, Matches, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import RESPLIT, about_rows
from leakcheck.rules.unchecked import require_some_checked, unchecked_rows

MEND_PATHS = "Give each path in full, or from the folder of its data file, or from the working folder."
UNCHECKED = {
    State.ABSENT: (Severity.WARNING, "has|have no image file that can be read, and cannot be checked.", MEND_PATHS),
    State.DAMAGED: (
        Severity.WARNING,
        "has|have an image that is damaged or too large to decode, so only copies with the same bytes are found.",
        "Replace these files, or drop their rows.",
    ),
    State.OTHER_FORMAT: (
        Severity.NOTE,
        "has|have a file that is no still image in a format that Pillow reads, so only copies with the same bytes are "
        "found.",
        "To find re-encoded copies too, convert these files to PNG.",
    ),
}


@rule("duplicates")
def duplicate_images(data: Dataset) -> Iterator[Finding]:
    """Held-out images that are copies of a training image: the same file, or re-encoded, resized or flipped.

    ## Why it matters
    A network can memorise a picture, and it knows that picture again at another size or quality.

    ## Example
    Photographs are scraped from several sites and flipped to double the set, and then the set is split.

    ## How to fix it
    Remove the copies, or keep all copies of an image in one split. Augment train only, after the split.

    ## Method
    Give a column of paths as `--image`, or a folder laid out as `train/<class>/*.jpg`. A folder is read as the columns
    `path` and `label`, so `--group 'path~(patient[0-9]+)'` takes a group from the path. A relative path is looked for
    beside its data file, then in the working folder. Pillow is needed, from the `images` extra.

    Files with the same bytes are always found. Among the others, a perceptual hash proposes each image's nearest,
    under any flip or quarter turn, and the pixels decide, at up to 128 a side. A copy may differ only as compression
    and resizing make it differ, so scans that differ in one patch, or in their grain, are not copies. A copy of a copy
    is a copy. Similarity is the correlation of the two pictures.

    That search is approximate. Among photographs it finds about 99% of the copies that were flipped, saved as JPEG at
    quality 60 or more, or smoothly resized to half or more. It often misses copies that were resized without smoothing
    or to under 32 pixels a side, and lossy copies among forms that differ in a few characters. Pictures that differ by
    less than compression changes them count as copies, unless more than 12 files and a tenth of all pass for one
    image; that is a warning. For crops and changed colours, use `--embedding`.

    A missing or damaged file gets a warning. Animations, and formats that Pillow cannot decode, such as DICOM, are
    compared by their bytes, and get a note.
    """
    files, columns = image_files(data), data.columns.named_by("image")
    require_some_checked(data, files.states == State.ABSENT, "an image file that can be read", MEND_PATHS, columns)
    for comparison in data.comparisons:
        if not (matches := same_image(data).crossing(comparison)):
            yield from _look_alikes(data, comparison)
            continue
        identical = int((files.nodes[matches.rows] == files.nodes[matches.partners]).sum())
        ways = {"byte for byte": identical, "re-encoded, resized or flipped": len(matches) - identical}
        finding = about_rows(
            data,
            comparison,
            matches,
            Severity.ERROR,
            f"copies|copy a {comparison.train.name} image: "
            + " and ".join(f"{count:,} {way}" for way, count in ways.items() if count)
            + ".",
            f"Remove the copies, or keep them in one split. {RESPLIT} Augment only after splitting.",
            columns=columns,
            shown=data.columns.named_by("image", "target"),
            identical=identical,
            altered=len(matches) - identical,
        )
        yield replace(finding, examples=tuple(_with_pictures(files, matches, finding.examples)))
    for state, (severity, predicate, fix) in UNCHECKED.items():
        yield from unchecked_rows(data, files.states == state, predicate, fix, columns, severity)


def _look_alikes(data: Dataset, comparison: Comparison) -> Iterator[Finding]:
    if (alike := alike_image(data)) and (matches := alike.crossing(comparison)):
        predicate = f"looks|look the same as a {comparison.train.name} image, but so do many images of this data."
        fix = "Look at the pairs. If they are the same pictures, keep them in one split."
        finding = about_rows(data, comparison, matches, Severity.WARNING, predicate, fix, columns=alike.columns)
        yield replace(finding, examples=tuple(_with_pictures(image_files(data), matches, finding.examples)))


def _with_pictures(files: ImageFiles, matches: Matches, examples: tuple[Example, ...]) -> Iterator[Example]:
    assert matches.partners is not None
    for example, row, partner in zip(examples, matches.rows, matches.partners, strict=False):
        assert example.partner is not None
        yield replace(
            example,
            subject=replace(example.subject, thumbnail=preview(files.paths[row])),
            partner=replace(example.partner, thumbnail=preview(files.paths[partner])),
        )
