"""What a rollover, a swap, a rebuild or a lifted block has done to the indices behind a name."""

from collections.abc import Sequence
from typing import NamedTuple

from ucphrase_index._catalog.plan import Plan
from ucphrase_index._stores.base import IndexInfo, is_mapped


class IndexChange(NamedTuple):
    new: list[IndexInfo]  # The indices that need a pass: new, rebuilt or no longer blocked.
    # The names of the indices that have gone or changed, so that earlier counts may be wrong.
    lost: list[str]


def change_since(plan: Plan, indices: Sequence[IndexInfo]) -> IndexChange:
    before = {(info.name, info.uuid): info for info in plan.indices}

    def is_new(info: IndexInfo) -> bool:
        if not (old := before.get((info.name, info.uuid))):
            return True
        is_written = not plan.settings.dest and not info.blocked
        # Where a platform hides the uuid, only the missing mapping shows a rebuild.
        return is_written and (bool(old.blocked) or not is_mapped(info, plan.settings.target))

    kept = {(info.name, info.uuid) for info in indices if not is_new(info)}
    return IndexChange(list(filter(is_new, indices)), [name for name, _ in before.keys() - kept])
