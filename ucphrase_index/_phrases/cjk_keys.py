"""Removes the spaces from the keys of a Chinese or Japanese enrichment, just before storage."""

from typing import Any

from ucphrase_index._analysis.segmenting import closed


def with_closed_keys(enrichment: dict[str, Any]) -> dict[str, Any]:
    """Remove the spaces in place. Where two keys become equal, the first one's values are kept."""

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
