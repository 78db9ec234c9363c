"""Writes the examples' data, and the report of each leaky form. Run it from the repository's root."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from examples.story import Story
from leakcheck.discovery import instances_in


def stories() -> list[Story]:
    return list(instances_in("examples.stories", Story))


def write_data(story: Story) -> None:
    folder = Path("examples", story.name)
    folder.mkdir(exist_ok=True)
    for name, table in story.make(np.random.default_rng(0)).items():
        table.write_csv(folder / name)


def write_report(story: Story) -> None:
    arguments = [
        story.command,
        f"examples/{story.name}/leaky.csv",
        *story.flags.split(),
        "--html",
        f"reports/{story.name}.html",
    ]
    if subprocess.run([sys.executable, "-m", "leakcheck", *arguments], stdout=subprocess.DEVNULL).returncode > 1:
        sys.exit(f"could not check the example {story.name}")


if __name__ == "__main__":
    for each in stories():
        if each.name in sys.argv[1:] or not sys.argv[1:]:
            write_data(each)
            write_report(each)
