"""Writes the examples' data, and the report on each leaky form. Run it from the repository's root."""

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


def write_report(name: str, *arguments: str) -> None:
    command = [sys.executable, "-m", "leakcheck", *arguments, "--html", f"reports/{name}.html"]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode > 1:
        sys.exit(f"could not check the example {name}")


if __name__ == "__main__":
    for story in stories():
        write_data(story)
        write_report(story.name, "verify", f"examples/{story.name}/leaky.csv", *story.flags.split())
    write_report("search", "logs", "examples/search/tuned-on-test.csv")
