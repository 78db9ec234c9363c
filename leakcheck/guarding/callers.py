"""Finds the user's line behind a call."""

import os
import sysconfig
from functools import cache
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from leakcheck.guarding.observations import Line

OWN_FOLDER = str(Path(__file__).parent)
LIBRARY_FOLDERS = (f"{Path(OWN_FOLDER).parent}{os.sep}", sysconfig.get_path("stdlib"), "<frozen")
PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
FOLD_RUNNERS = ("sklearn/model_selection/_validation.py", "sklearn/model_selection/_search.py")


class Caller(NamedTuple):
    line: Line  # the innermost line of the user's, or failing that the direct caller
    is_users: bool
    is_internal: bool  # whether scikit-learn is cross-validating, or probing a model with made-up rows


def caller_of(frame: FrameType) -> Caller:
    line, is_internal = None, False
    outer: FrameType | None = frame
    while outer is not None:
        file = outer.f_code.co_filename
        if is_library(file):
            is_internal = is_internal or runs_folds(file) or _inspects(file)
        elif line is None:
            line = Line(file, outer.f_lineno)
        outer = outer.f_back
    return Caller(line or Line(frame.f_code.co_filename, frame.f_lineno), line is not None, is_internal)


def route_of(frame: FrameType | None) -> tuple[int, ...]:
    """Where each frame of the stack stands, which tells one use of a helper function from another."""
    route: list[int] = []
    while frame is not None:
        route += id(frame.f_code), frame.f_lasti
        frame = frame.f_back
    return tuple(route)


def direct_caller(frame: FrameType) -> FrameType:
    while frame.f_back and frame.f_code.co_filename.startswith(OWN_FOLDER):
        frame = frame.f_back
    return frame


@cache
def is_library(file: str) -> bool:
    return file.startswith(LIBRARY_FOLDERS) or not PACKAGE_FOLDERS.isdisjoint(Path(file).parts)


@cache
def runs_folds(file: str) -> bool:
    return Path(file).as_posix().endswith(FOLD_RUNNERS)


@cache
def _inspects(file: str) -> bool:
    return "/sklearn/inspection/" in Path(file).as_posix()
