"""Finds the user's line behind a call."""

import sysconfig
from functools import cache
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from leakcheck.guarding.observations import Line

OWN_FOLDER = str(Path(__file__).parent)
LIBRARY_FOLDERS = (OWN_FOLDER, sysconfig.get_path("stdlib"), "<frozen")
PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
FOLD_RUNNERS = ("sklearn/model_selection/_validation.py", "sklearn/model_selection/_search.py")


class Caller(NamedTuple):
    line: Line  # the innermost line of the user's, or failing that the direct caller
    route: tuple[int, ...]  # the user's line numbers all the way up, which tell one use of a helper from another
    is_internal: bool  # whether scikit-learn is cross-validating, or probing a model with made-up rows


def caller_of(frame: FrameType) -> Caller:
    line, route, is_internal = None, [], False
    outer: FrameType | None = frame
    while outer is not None:
        file = outer.f_code.co_filename
        if not is_library(file):
            route.append(outer.f_lineno)
            line = line or Line(file, route[-1])
        elif runs_folds(file) or _inspects(file):
            is_internal = True
        outer = outer.f_back
    return Caller(line or Line(frame.f_code.co_filename, frame.f_lineno), tuple(route), is_internal)


@cache
def is_library(file: str) -> bool:
    return file.startswith(LIBRARY_FOLDERS) or not PACKAGE_FOLDERS.isdisjoint(Path(file).parts)


@cache
def runs_folds(file: str) -> bool:
    return Path(file).as_posix().endswith(FOLD_RUNNERS)


@cache
def _inspects(file: str) -> bool:
    return "/sklearn/inspection/" in Path(file).as_posix()
