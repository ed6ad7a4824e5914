"""The attention tagger's tuned path beside the plain recipe."""

import time

import numpy as np

from benchmarks.bench import FIELDS


def attention(bench):
    from ucphrase_index import Tagger

    records = bench.abstracts[:150]
    plain = _plain_rate(records[:10])
    yield {"recipe": "plain", "abstracts/s": round(plain, 1), "ratio": 1}
    for precision in ("fp32", "auto"):
        tagger = Tagger(
            fields=["title", "abstract"],
            tagger="attention",
            precision=precision,
            device=bench.device,
        )
        started = time.perf_counter()
        rate = len(list(tagger.tag_many(records))) / (time.perf_counter() - started)
        yield {
            "recipe": f"tuned, {precision}",
            "abstracts/s": round(rate, 1),
            "ratio": round(rate / plain, 1),
        }


def attention_memory(bench):
    """A batch's memory follows its longest texts, so one document in 100 has its abstract."""
    for count in (2000, 20_000):
        file = bench.file(
            r | {"abstract": ""} if n % 100 else r for n, r in enumerate(bench.abstracts[:count])
        )
        db = ["--db", f"{file}.db"]
        bench.product("load", "papers", file, *db)
        run = bench.product(
            "enrich", "papers", *FIELDS, "--tagger", "attention", "--device", bench.device, *db
        )
        yield {
            "documents": count,
            "enrich MB": run.peak_mb,
        }


def _plain_rate(records):
    """The whole encoder through `transformers` in fp32, a document's sentences at a time, and
    then the same classifier on the same candidates, span by span."""
    import torch
    from torch.nn import functional
    from transformers import AutoModel, AutoTokenizer

    from ucphrase_index._analysis.words import Splitter
    from ucphrase_index._models.phrase_model import SHIPPED, Model
    from ucphrase_index._phrases.spans import candidates
    from ucphrase_index._tagging.torch.attention import SpanClassifier
    from ucphrase_index._tagging.torch.maps import SIDE

    model = Model.load(SHIPPED)
    name, splitter = model.manifest["attention"]["encoder"], Splitter(model.lexicon)
    tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    encoder, classifier = (
        AutoModel.from_pretrained(name, attn_implementation="eager"),
        SpanClassifier(36),
    )
    started = time.perf_counter()
    with torch.no_grad():
        for record in records:
            words = splitter.split([record["title"], record["abstract"]])
            bounds = words.sentences()
            sentences = [
                [words.table.spellings[n] for n in part]
                for part in np.split(words.read, bounds[1:-1])
            ]
            batch = tokenizer(
                sentences, is_split_into_words=True, padding=True, return_tensors="pt"
            )
            maps = torch.cat(encoder(**batch, output_attentions=True).attentions[:3], 1)
            for first, after in zip(*candidates(words, linked=False), strict=True):
                row = int(np.searchsorted(bounds, first, "right")) - 1
                tokens = [
                    batch.word_to_tokens(row, int(w - bounds[row])).start
                    for w in range(first, after)
                ]
                cells = [tokens[0] - 1, *tokens, tokens[-1] + 1]
                cut = functional.pad(maps[row][:, cells][:, :, cells], (0, SIDE - len(cells)) * 2)
                classifier(cut.permute(1, 2, 0)[None].sqrt(), torch.tensor([after - first]))
    return len(records) / (time.perf_counter() - started)
