"""Training type models with the real encoder, and what they find in a text."""

import json
import shutil
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.labelled import TYPES, labelled_records
from tests.support import corpus, run, write_lines
from ucphrase_index import InputError, ModelError, Tagger, UsageError, train_types
from ucphrase_index._base.options.training import TypeTrainOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._evaluation.type_scores import TypeScores
from ucphrase_index._formats.labels.labelled import Labelled, LabelledSpan
from ucphrase_index._phrases import typed_decoding as decoding
from ucphrase_index._tagging.passages import Pieces, long_windows
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.torch import batches
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.transformer import Transformer
from ucphrase_index._tagging.typed import TypeTagger
from ucphrase_index._training.types.datasets import TaskData
from ucphrase_index._training.types.trainer import ENCODER
from ucphrase_index._training.types.unlabelled import read_unlabelled

pytestmark = pytest.mark.xdist_group("types")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The default encoder, through the command line."""
    folder = tmp_path_factory.mktemp("default")
    labels = write_lines(folder / "a.jsonl", labelled_records(60))
    options = ("--epochs", 3, "--aux", f"hyperlinks={labels}", "--format", "json")
    (folder / "more.txt").write_text("Few have measured tidal bores. We study peat.")
    options += ("--unlabelled", folder / "more.txt")
    done = run("train-types", labels, "--out", folder / "m", *options)
    return json.loads(done.stdout)


@pytest.fixture(scope="module", params=["fast", "full"])
def typed(trained, request):
    return Tagger(types=trained["model"], type_tagger=request.param, precision="fp32")


@pytest.fixture(scope="module")
def subwords():
    return Subwords(Checkpoint(ENCODER).tokenizer_json)


def found(tagger, text):
    spans = tagger.tag(text)["typed_spans"]
    assert all(text[span["start"] : span["end"]] == span["text"] for span in spans)
    return [(span["phrase"], span["type"]) for span in spans]


def test_the_default_model_learns_boundaries_and_types_of_unseen_phrases(trained, typed):
    assert (trained["types"], trained["documents"], trained["held_out"]) == (sorted(TYPES), 54, 6)
    assert trained["exact_labelled_f1"] > 90
    assert trained["fast_exact_labelled_f1"] > 90
    text = "\U0001f9ea We study <i>river</i> deltas. It was done by sampling last year."
    assert found(typed, text) == [("river delta", "Subject"), ("sampling", "Method (new)")]
    plain, result = Tagger(precision="fp32").tag(text), typed.tag(text)
    assert result.pop("types") == {"subject": ["river delta"], "method__new_": ["sampling"]}
    assert {name for name in result if result[name] != plain.get(name)} == {"recipe", "typed_spans"}


def test_the_fast_tagger_learns_from_unlabelled_text(trained):
    manifest = json.loads(Path(trained["model"], "types.json").read_text())
    assert (manifest["format"], manifest["training"]["unlabelled_words"]) == (3, 10)


def test_unlabelled_files_are_cut_into_passages_at_sentence_ends():
    Path("texts").mkdir()
    long = " ".join(f"Owl number {number} hunts voles." for number in range(200))
    write_lines("texts/a.jsonl", [{"id": "1", "title": "Barn owls at dusk", "abstract": long}] * 2)
    Path("texts/b.txt").write_text("Peat stores carbon.")
    title, *passages, other = read_unlabelled("texts", TypeTrainOptions(out="m"), Progress())
    assert (title, "".join(passages), other) == ("Barn owls at dusk", long, "Peat stores carbon.")
    assert [passage.rstrip()[-6:] for passage in passages] == ["voles."] * 4
    named = TypeTrainOptions(out="m", fields="title")
    assert read_unlabelled("texts", named, Progress()) == [title]


def test_a_doubtful_word_takes_its_type_from_its_other_uses_in_the_string(splitter):
    words = splitter.split(["Owls and an owl", "owl"])
    sure, doubtful, outside = [0, 0, 0, 0, 9, 5, 0], [0, 0, 0, 0, 9, 0, 0.2], [9, 0, 0, 0, 0, 0, 0]
    logits = np.array([sure, outside, outside, doubtful, doubtful], np.float32)
    for smoothing, types in ((0.0, [0, 1, 1]), (0.5, [0, 0, 1])):
        mentions = TypeTagger(lambda _: logits, smoothing=smoothing).find(words)
        assert [mention.type for mention in mentions] == types


def test_hard_text_and_the_rest_of_a_batch(typed):
    for text in ("", " \n", "It is as it was.", "We study 古代地图。", "We study $x^2$."):
        assert not any(set(key) & set("古$\ufffc") for key, _ in found(typed, text))
    assert typed.tag("")["types"] == {"subject": [], "method__new_": []}
    long = "and the crew walked on " * 60 + ". We study coral reefs."
    assert found(typed, long)[-1] == ("coral reef", "Subject")
    *_, beside = typed.tag_many([long, "Here heat pumps are compared."])
    assert beside == typed.tag("Here heat pumps are compared.")


@pytest.mark.long
def test_every_auxiliary_task_with_the_papers_encoder(embedded):
    embedded.add(corpus(3))
    Path("chunks.txt").write_text("Owls NNS B-NP\nhunt VBP B-VP\n\n")
    Path("a.tags").write_text("1\tsea\tsea\tNN\tB-OBJECT\n2\tice\tice\tNN\tĪ\n", "utf-8")
    Path("frames.xml").write_text(
        '<fullTextAnnotation><sentence><text>Owls hunt</text><annotationSet frameName="Hunting">'
        '<layer name="Target"><label start="5" end="8"/></layer></annotationSet></sentence>'
        "</fullTextAnnotation>"
    )
    links = write_lines("b.jsonl", [{"text": "See Peru", "links": [{"start": 4, "end": 8}]}])
    aux = {"chunking": "chunks.txt", "framenet": "frames.xml", "hyperlinks": links}
    aux |= {"multiword": "a.tags", "supersense": "a.tags"}
    labels = write_lines("a.jsonl", labelled_records(40))

    def train(**options):
        options = {"out": "m", "encoder": "bilstm", "epochs": 2, "fields": "abstract"} | options
        return train_types(labels, **options).model_id

    assert train(aux=aux) == train(aux=aux)
    assert len({train(), train(seed=1), train(aux=aux | {"phrases": embedded.index})}) == 3
    assert json.loads(Path("m/types.json").read_text())["training"]["auxiliary"] == [
        *aux,
        "phrases",
    ]


def test_mistakes_are_explained_before_training(trained):
    labels = write_lines("a.jsonl", labelled_records(5))
    for error, message, options in (
        (UsageError, "no task 'parsing'", {"aux": {"parsing": labels}}),
        (InputError, "no file or folder absent", {"aux": {"chunking": "absent"}}),
        (InputError, "no file or folder absent", {"unlabelled": "absent"}),
        (InputError, "No text was found", {"unlabelled": labels, "fields": "abstract"}),
        (UsageError, "`epochs`", {"epochs": 0}),
        (ModelError, "other than a type model", {"out": "."}),
        (InputError, "Too few documents", {"dev": labels}),
    ):
        with pytest.raises(error, match=message):
            train_types(labels, **{"out": "m"} | options)
    assert not Path("m").exists()
    assert "TASK=PATH" in run("train-types", labels, "--out", "m", "--aux", "x", code=2).stderr
    with pytest.raises(ModelError, match="Give it to `types`"):
        Tagger(trained["model"])
    with pytest.raises(ModelError, match="no type model"):
        Tagger(types=".")
    Path(shutil.copytree(trained["model"], "copy"), "types.safetensors").write_bytes(b"cut")
    with pytest.raises(ModelError, match=r"damaged.*`train_types\(\)` again"):
        Tagger(types="copy")


def test_the_transformer_is_the_pretrained_one_packed_or_padded(splitter, subwords, monkeypatch):
    from transformers import AutoModel

    words = splitter.split(["owls hunt voles", "photolithography"])
    pieces = Pieces(words, subwords)
    passages = pieces.passages(long_windows(words, pieces, 0))
    ours, reference = (
        Transformer.pretrained(Checkpoint(ENCODER), 12).eval(),
        AutoModel.from_pretrained(ENCODER),
    )
    expected = []
    for own in (passages.select(np.array([number])) for number in range(2)):
        states = reference(torch.tensor(own.ids)[None])[0][0]
        expected += [word.mean(0) for word in states.split(own.sizes.tolist())]
    torch.testing.assert_close(ours(passages), torch.stack(expected), atol=1e-4, rtol=1e-3)

    monkeypatch.setattr(batches, "FIXED_ON", ("cpu",))
    [batch] = batches.PassageBatcher(torch.device("cpu"), {"cpu": 1024}, 8).each(
        passages, lambda b: b
    )
    padded = ours.padded(batch, torch.zeros(1)).unflatten(0, (4, 16))
    found = torch.cat([padded[0, :5], padded[1, :3]])
    torch.testing.assert_close(found, torch.stack(expected), atol=1e-4, rtol=1e-3)


@given(st.lists(st.lists(st.integers(1, 150), max_size=5), max_size=3), st.sampled_from([0, 256]))
def test_passages_answer_once_for_every_word_and_fit_the_encoder(
    splitter, subwords, sizes, context
):
    words = splitter.split(["".join("xqzjvkwxq " * size + ". " for size in own) for own in sizes])
    pieces = Pieces(words, subwords)
    windows = long_windows(words, pieces, context)
    assert windows.answered()[0].tolist() == list(range(len(words)))
    assert all(pieces.passages(windows).tokens <= 400)
    for start, end in zip(windows.start, windows.end, strict=True):
        assert not any(start < edge < end for edge in words.bounds)


def test_labels_grow_to_words_and_are_cut_at_a_sentences_end(splitter, subwords):
    document = Labelled(
        "Si-based cells fail. Owls hunt", [LabelledSpan(0, 2, "A"), LabelledSpan(9, 25, "B")]
    )
    task_data = TaskData.of([document], ["A", "B"], splitter, subwords, 0)
    assert "".join("OBIES"[position] for position in task_data.positions) == "SBEOSO"
    assert task_data.types.tolist() == [0, 1, 1, -1, 1, -1]


@pytest.mark.parametrize("seed", range(20))
def test_decoding_finds_the_best_valid_sequence(splitter, seed):
    scores = np.random.default_rng(seed).normal(size=(4, decoding.POSITIONS))
    valid = (
        tags
        for tags in product(range(5), repeat=4)
        if all((a in (1, 2)) == (b in (2, 3)) for a, b in pairwise((0, *tags, 0)))
    )
    best = max(valid, key=lambda tags: scores[range(4), tags].sum())
    log_probabilities = decoding.LogProbabilities(scores, np.zeros((4, 1)))
    spans = decoding.decode(splitter.split(["owls hunt small voles"]), log_probabilities, 0)
    assert [span.first for span in spans] == [i for i, tag in enumerate(best) if tag in (1, 4)]
    assert [span.after - 1 for span in spans] == [i for i, tag in enumerate(best) if tag in (3, 4)]


def test_scores_by_token_and_by_span():
    document = Labelled(
        "sea ice and deep-sea mud", [LabelledSpan(0, 7, "A"), LabelledSpan(12, 24, "B")]
    )
    spans = [{"start": 0, "end": 7, "type": "B"}, {"start": 21, "end": 24, "type": "B"}]
    tally = TypeScores.of([document], [spans])
    assert list(tally.scores().values()) == [66.7, 22.2, 50.0, 0.0]
    assert (tally.precision("unlabelled"), tally.recall("2")) == (100, 50)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
@pytest.mark.parametrize("encoder", [None, "bilstm"])
def test_a_model_trained_on_cuda_runs_on_either_device(encoder):
    labels = write_lines("a.jsonl", labelled_records(400))
    train_types(labels, out="m", encoder=encoder, device="cuda")
    for device in ("cuda", "cpu"):
        assert found(Tagger(types="m", type_tagger="full", device=device), "We study sea ice.") == [
            ("sea ice", "Subject")
        ]
