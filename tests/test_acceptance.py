"""The acceptance cases, on the installed command."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import SHARED, needs_shared


@needs_shared
@pytest.mark.parametrize("area", ["core", "links", "verify", "logs", "input"])
def test_area(area):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, SHARED / "check.py", area], capture_output=True, text=True, env=os.environ | {"PATH": path}
    )
    assert done.returncode == 0, done.stdout
