"""The split that the data already has. It shows which columns to compare, and `--repair` starts from it."""

import numpy as np

from leakcheck.data.splits.assignment import Assignment, of_labels
from leakcheck.data.splits.finding import find_assignment, split_columns
from leakcheck.data.splits.loaded import Loaded
from leakcheck.data.splits.names import TRAIN
from leakcheck.errors import InputError
from leakcheck.splitting.settings import SplitSettings


def old_split(loaded: Loaded, settings: SplitSettings) -> Assignment:
    """An old split that cannot be read is an error only if the user pointed to it."""
    try:
        assignment = find_assignment(loaded)
    except InputError:
        if settings.repair or settings.split is not None or settings.split_file:
            raise
        return unsplit(loaded)
    return unsplit(loaded) if assignment.source == "simulated" else assignment


def unsplit(loaded: Loaded) -> Assignment:
    """Every row in train."""
    assignment = of_labels("simulated", np.zeros(len(loaded.table), np.uint8), [[TRAIN]], forward=False)
    assignment.columns = split_columns(loaded)
    return assignment
