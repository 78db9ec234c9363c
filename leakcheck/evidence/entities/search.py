"""The columns and prefixes that behave like entities."""

from collections.abc import Sequence
from functools import partial

from leakcheck.data.dataset import Dataset
from leakcheck.evidence.entities.candidates import candidates
from leakcheck.evidence.entities.judging import Entity, as_entity
from leakcheck.evidence.entities.names import is_named_as_entity
from leakcheck.evidence.sharing import shared

MOST_ENTITIES = 3


@shared
def undeclared_entities(data: Dataset) -> Sequence[Entity]:
    """The clearest first. Each is an entity even when the declared ones, and those before it, are allowed for."""
    known = [*data.columns.group, *filter(None, [data.columns.series])]
    keys = candidates(data)
    found: list[Entity] = []
    while len(found) < MOST_ENTITIES:
        likely = list(filter(None, (as_entity(data, key, known) for key in keys)))
        if not likely:
            break
        found.append(max(likely, key=partial(_clearness, likely)))
        known.append(found[-1].key)
        keys = [each.key for each in likely if each.key.columns != found[-1].key.columns]
    return found


def _clearness(likely: Sequence[Entity], entity: Entity) -> tuple[bool, bool, float]:
    """A patient's age acts much like the patient, but the patient fixes the age and not the other way round."""
    is_attribute = any(entity.key.spec in other.fixed and other.key.spec not in entity.fixed for other in likely)
    return is_named_as_entity(entity.key), not is_attribute, sum(entity.agreeing.values())
