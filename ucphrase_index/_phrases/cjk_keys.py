"""Takes the spaces out of a Chinese or Japanese enrichment's keys, as its last step."""

from typing import Any

from ucphrase_index._analysis.segmenting import closed


def with_closed_keys(enrichment: dict[str, Any]) -> dict[str, Any]:
    """Keys that were cut into words differently become one, and the first of them stands."""

    def firsts(keys: list[str], values: list[Any]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in zip(map(closed, keys), values, strict=False):
            found.setdefault(key, value)
        return found

    ranked = firsts(enrichment["keyphrases"], enrichment["keyphrase_scores"])
    entries = firsts(enrichment["phrases"], enrichment["evidence"].split("|"))
    # A spelling is stored only if it differs from the key.
    evidence = (entry.removesuffix(f";{key}") for key, entry in entries.items())
    enrichment |= {"keyphrases": list(ranked), "keyphrase_scores": list(ranked.values())}
    enrichment |= {"phrases": list(entries), "evidence": "|".join(evidence)}
    for keys in (enrichment.get("topics", []), *enrichment.get("types", {}).values()):
        keys[:] = dict.fromkeys(map(closed, keys))
    for span in (*enrichment["spans"], *enrichment.get("typed_spans", ())):
        span["phrase"] = closed(span["phrase"])
    return enrichment
