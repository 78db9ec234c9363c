"""What a column's name hints at. A name moves the bar, and is never enough by itself."""

from leakcheck.data.keys import Key
from leakcheck.data.splits.names import words_of

ENTITY_WORDS = {
    *("id", "uid", "patient", "subject", "subj", "participant", "person", "individual", "respondent", "donor"),
    *("user", "author", "writer", "speaker", "customer", "client", "account", "member", "student", "player"),
    *("device", "sensor", "machine", "station", "hospital", "clinic", "site", "store", "shop", "firm", "company"),
    *("household", "animal", "session"),
}
CATEGORY_WORDS = {
    *("category", "type", "kind", "class", "label", "status", "genre", "colour", "color", "species", "language"),
    *("sector", "industry", "occupation", "job", "department", "education", "treatment", "diagnosis"),
}
PLACE_WORDS = {"country", "state", "region", "province", "city"}  # entities in a panel, and categories elsewhere
TIME_WORDS = {"year", "yr", "quarter", "month", "week", "day", "date", "hour", "minute", "time", "period", "wave"}
QUANTITY_WORDS = {*TIME_WORDS, "age", "count", "size", "total", "amount", "price", "score"}
NAMING_WORDS = {"id", "uid", "name", "no", "nr", "number", "code", "key"}


def is_named_as_entity(key: Key) -> bool:
    """As in `patient`, `user_name` and `subjectID`, but not `patient_age` or `class_id`."""
    words = _telling_words(key)
    return bool(words) and words[-1] in ENTITY_WORDS


def is_named_as_entity_id(key: Key) -> bool:
    return is_named_as_entity(key) and words_of(key.spec)[-1] in NAMING_WORDS


def is_named_as_place(key: Key) -> bool:
    return bool(PLACE_WORDS.intersection(_telling_words(key)[-1:]))


def is_named_as_time(name: str) -> bool:
    return bool(TIME_WORDS.intersection(words_of(name)))


def is_named_as_attribute(key: Key) -> bool:
    """As a quantity, a time or an ordinary category."""
    words = _telling_words(key)
    return bool(QUANTITY_WORDS.intersection(words) or CATEGORY_WORDS.intersection(words[-1:]))


def _telling_words(key: Key) -> list[str]:
    """Without a last word such as `id` or `name`, unless that is what tells most."""
    words = [] if key.pattern else words_of(key.spec)
    if len(words) > 1 and words[-1] in NAMING_WORDS:
        is_known = words[-2] in ENTITY_WORDS | CATEGORY_WORDS | PLACE_WORDS | QUANTITY_WORDS
        return words[:-1] if is_known else words
    return words
