"""Opens reports in headless Chromium. Run as a module, it takes the README's picture."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


def photograph(report: Path, picture: Path, *, whole: bool = False, **view: Any) -> None:
    with browser() as chromium:
        page = chromium.new_page(**{"viewport": {"width": 980, "height": 860}} | view)
        page.goto(report.absolute().as_uri())
        page.screenshot(path=picture, full_page=whole)


if __name__ == "__main__":
    photograph(Path("reports/authors.html"), Path("reports/authors.png"), device_scale_factor=1.5)
