"""Data at an address that fsspec can read, such as s3://bucket/train/*.parquet."""

import glob
from pathlib import Path
from typing import cast

from leakcheck.errors import InputError, missing_extra


def paths_at(address: str) -> list[Path]:
    """The files and folders that an address names. They are used as local paths are."""
    try:
        from upath import UPath
    except ImportError:
        raise missing_extra("reading from an address", "remote") from None
    try:
        path = UPath(address)
        is_pattern = glob.has_magic(address.partition("?")[0] if address.startswith("http") else address)
        names = path.fs.glob(path.path) if is_pattern else [path.path] * bool(path.fs.info(path.path))
        is_local = path.protocol in ("file", "local")
        found = [Path(name) if is_local else cast(Path, path.with_segments(name)) for name in names]
    except FileNotFoundError as error:
        raise InputError(f"cannot find {address}{f': {error.__cause__}' if error.__cause__ else ''}") from error
    except Exception as error:  # each kind of storage has errors of its own
        raise InputError(f"cannot read {address}: {error}") from error
    if not found:
        raise InputError(f"no file matches {address!r}")
    return found
