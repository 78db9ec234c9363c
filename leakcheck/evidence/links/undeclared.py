"""Rows of one entity that nobody declared."""

from collections.abc import Iterator

from leakcheck.data.dataset import Dataset
from leakcheck.evidence.entities.search import undeclared_entities
from leakcheck.evidence.links.keyed import entity_nodes
from leakcheck.evidence.links.link import LinkKind, Links


def _find(data: Dataset) -> Iterator[Links]:
    """This is a guess, so it must cost little if wrong.

    It is the clearest entity only, of which there are enough to fill every split. With a time, it may well be a series.
    """
    for entity in [] if data.clock else undeclared_entities(data)[:1]:
        if entity.is_many:
            data.assume(
                f"{entity.key.spec} acts as an entity, so its rows are kept together where they can be. "
                "If it is an ordinary category, give its column as --subgroup."
            )
            yield Links(entity.key.columns, entity_nodes(data, entity.key), is_certain=False)


SAME_UNDECLARED_GROUP = LinkKind("undeclared-group", _find)
