"""For programs that put a user interface on the API, as the `ucphrase-index` command does.

It has the declaration of every option, with its default, limits and help, and the helpers that
word messages and write results. Nothing here touches an index or loads a model.
"""

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base.errors import reason
from ucphrase_index._base.extras import has as has_extra
from ucphrase_index._base.extras import require as require_extra
from ucphrase_index._base.jsonio import dumps as json_bytes
from ucphrase_index._base.jsonio import write_array as write_json
from ucphrase_index._base.languages import NAMES as LANGUAGES
from ucphrase_index._base.languages import counted as language_counts
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import ListOption, Option, PathOption, given, value_type
from ucphrase_index._base.options.enriching import (
    DeviceOptions,
    EnrichOptions,
    Hardware,
    RecipeOptions,
    Schedule,
    UpgradeOptions,
)
from ucphrase_index._base.options.evaluating import JudgementOptions, SampleOptions, ScoringOptions
from ucphrase_index._base.options.integrating import (
    DashboardOptions,
    ExploreOptions,
    PipelineOptions,
    ServeOptions,
)
from ucphrase_index._base.options.reading import (
    ListingOptions,
    LoadOptions,
    MapOptions,
    OpenOptions,
    SearchOptions,
    TagOptions,
    TrendOptions,
)
from ucphrase_index._base.options.training import TrainOptions, TypeTrainOptions
from ucphrase_index._base.spreadsheet import as_text, write_csv
from ucphrase_index._base.trees import in_tree_order
from ucphrase_index._base.wording import flag_for, for_command_line, on_store, plural
from ucphrase_index._formats.decoding import open_text

__all__ = [
    "LANGUAGES",
    "DashboardOptions",
    "DeviceOptions",
    "EnrichOptions",
    "ExploreOptions",
    "Hardware",
    "JudgementOptions",
    "ListOption",
    "ListingOptions",
    "LoadOptions",
    "MapOptions",
    "OpenOptions",
    "Option",
    "PathOption",
    "PipelineOptions",
    "RecipeOptions",
    "SampleOptions",
    "Schedule",
    "ScoringOptions",
    "SearchOptions",
    "ServeOptions",
    "StoreOptions",
    "TagOptions",
    "TrainOptions",
    "TrendOptions",
    "TypeTrainOptions",
    "UpgradeOptions",
    "as_text",
    "flag_for",
    "for_command_line",
    "given",
    "has_extra",
    "in_tree_order",
    "json_bytes",
    "language_counts",
    "on_store",
    "open_text",
    "plural",
    "reason",
    "require_extra",
    "value_type",
    "values_at",
    "write_csv",
    "write_json",
]  # fmt: skip
