"""What identifies an entity: a column, several together, or part of one."""

from dataclasses import dataclass

import polars as pl

from leakcheck.arrays import Mask
from leakcheck.data.values import as_text

PART_SEPARATOR = "\x1f"
FOLDABLE = rf"[A-Z[^\x00-\x7f]]|{PART_SEPARATOR}0[^{PART_SEPARATOR}]"


@dataclass(frozen=True)
class Key:
    spec: str  # as the user wrote it
    columns: tuple[str, ...]
    pattern: str | None = None

    @classmethod
    def of_column(cls, name: str) -> "Key":
        return cls(name, (name,))

    def values(self, frame: pl.DataFrame) -> pl.Series:
        """Each row's key as text. It is null only where every part is blank."""
        parts = [_identifier(frame[name]) for name in self.columns]
        if self.pattern:
            return _identifier(as_text(parts[0].str.extract(self.pattern, 1)))
        if len(parts) == 1:
            return parts[0]
        joined = pl.select(pl.concat_str([part.fill_null("") for part in parts], separator=PART_SEPARATOR)).to_series()
        return joined.set(joined == PART_SEPARATOR * (len(parts) - 1), None)

    def might_fold(self, frame: pl.DataFrame) -> bool:
        """Whether folding could change any key."""
        if all(frame[name].dtype == pl.Float64 for name in self.columns):
            return False
        keys = self.values(frame)
        return (keys.str.starts_with("0") & (keys != "0")).any() or keys.str.contains(FOLDABLE).any()

    def is_filled(self, frame: pl.DataFrame) -> Mask:
        return self.values(frame).is_not_null().to_numpy()


def folded(keys: pl.Series) -> pl.Series:
    """Keys without the differences that are probably accidents: case, Unicode form and leading zeros."""
    if (keys.str.len_bytes() != keys.str.len_chars()).any():
        keys = keys.str.normalize("NFKC").str.to_uppercase()  # upper case first, so that ß meets ss
    return keys.str.to_lowercase().str.replace_all(f"(^|{PART_SEPARATOR})0+([^{PART_SEPARATOR}])", "${1}${2}")


def _identifier(values: pl.Series) -> pl.Series:
    text = values if values.dtype == pl.String else as_text(values)
    is_none = text == "None"
    return text.set(is_none, None) if is_none.any() else text
