"""The tuned code paths against plain ones, with the real encoders."""

import numpy as np
import pytest
import torch

from tests.support import FIRST_MODEL, corpus, run, write_lines
from ucphrase_index import ModelError, Tagger, UsageError
from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._tagging.fast import FastTagger, fast_parts, places
from ucphrase_index._tagging.registry import load_network, load_tagger
from ucphrase_index._tagging.torch import batches, maps
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.encoder import Encoder
from ucphrase_index._tagging.torch.student import Student

CPU = torch.device("cpu")
SENTENCES = [
    "The heat island effect warms cities.",
    "Unsupervised tagging of keyphrases needs no annotators at all.",
]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


def tagger_of(model, name, **options):
    hardware = Hardware(**{"device": "cpu"} | options)
    is_torch = name == "attention" or hardware.on_gpu
    networks = {name: load_network(name, model, hardware)} if is_torch else {}
    return load_tagger(model, name, hardware, networks)


def scores_of(model, name, words, **options):
    return tagger_of(model, name, **options).score(words)


@pytest.fixture(scope="module")
def words(splitter):
    return splitter.split([document["abstract"] for document in corpus(40).values()])


@pytest.mark.parametrize(
    "name",
    [
        "FacebookAI/roberta-base",
        "sentence-transformers/all-MiniLM-L6-v2",
        "distilbert/distilbert-base-uncased",
    ],
)
def test_attention_maps_match_those_of_transformers(name):
    from transformers import AutoModel, AutoTokenizer

    batch = AutoTokenizer.from_pretrained(name)(SENTENCES, padding=True, return_tensors="pt")
    ids, present = batch["input_ids"], batch["attention_mask"].bool()
    with torch.no_grad():
        reference = AutoModel.from_pretrained(name, attn_implementation="eager")
        expected = torch.cat(reference(ids, present, output_attentions=True).attentions[:3], 1)
    for precision, tolerance in (("fp32", 1e-6), ("bf16", 3e-3), ("int8", 1e-2)):
        maps, _ = Encoder(Checkpoint(name), 3, CPU, precision)(ids, present)
        assert (maps.float() - expected).transpose(1, 2)[present].abs().mean() < tolerance


def test_running_out_of_memory_halves_the_batch(shipped, words, monkeypatch):
    tagger = tagger_of(shipped, "attention")
    expected, encode, limit = tagger.score(words).phrase, Encoder.__call__, 100

    def cramped(self, ids, present):
        if ids.numel() > limit:
            raise torch.OutOfMemoryError
        return encode(self, ids, present)

    monkeypatch.setattr(Encoder, "__call__", cramped)
    np.testing.assert_allclose(tagger.score(words).phrase, expected, atol=0.05)
    limit = 1
    with pytest.raises(ModelError, match="no memory left"):
        tagger.score(words)


def test_onnx_runtime_and_pytorch_run_the_same_student(shipped, words):
    forms, weights = fast_parts(shipped)
    student, scores = Student.from_weights(weights), FastTagger(forms, weights).score(words)
    rows = places(words)
    with torch.no_grad():
        vectors = student.word_vectors(
            *map(torch.from_numpy, forms.of([words.table.spellings[n] for n in words.read]))
        )
        states, present = torch.zeros(rows[-1] + 1, vectors.shape[1]), torch.zeros(rows[-1] + 1, 1)
        states[rows], present[rows] = vectors, 1
        outputs = student.outputs(student.encode(states, present))
        logits = student.span_logits(
            outputs, torch.tensor(rows[scores.first]), torch.tensor(scores.after - scores.first)
        )
    np.testing.assert_allclose(scores.whole, logits[:, 1], atol=5e-3)
    np.testing.assert_allclose(scores.noun, outputs[rows, -1], atol=1e-3)


def test_int8_marks_nearly_the_same_spans(shipped, words):
    exact, rough = (scores_of(shipped, "fast", words, precision=own) for own in ("fp32", "auto"))
    assert 0 < np.abs(exact.phrase - rough.phrase).mean() < 0.15
    assert ((exact.whole > 0) == (rough.whole > 0)).mean() > 0.99


def test_the_first_releases_model_stays_in_floats(words):
    first = Model.load(str(FIRST_MODEL))
    exact, auto = (scores_of(first, "fast", words, precision=own) for own in ("fp32", "auto"))
    assert exact.phrase.tolist() == auto.phrase.tolist()


def test_a_device_scores_the_fast_taggers_spans_as_the_cpu_does(shipped, words):
    network = load_network("fast", shipped, Hardware(device="cpu"))
    here, there = (FastTagger(*fast_parts(shipped), own).score(words) for own in (None, network))
    for name in ("phrase", "whole", "noun", "name"):
        np.testing.assert_allclose(getattr(there, name), getattr(here, name), atol=1e-3)


def test_a_gpus_few_shapes_give_the_same_scores(shipped, splitter, monkeypatch):
    words = splitter.split([*SENTENCES, "coral reefs and sea ice " * 30, "Photolithography rocks"])
    expected, encode, shapes = (
        scores_of(shipped, "attention", words, precision="fp32"),
        Encoder.__call__,
        set(),
    )

    def noting(self, ids, present):
        shapes.add(ids.shape)
        return encode(self, ids, present)

    monkeypatch.setattr(batches, "FIXED_ON", ("cpu",))
    monkeypatch.setattr(maps, "_FIXED_SPANS", 16)
    monkeypatch.setattr(Encoder, "__call__", noting)
    found = scores_of(shipped, "attention", words, precision="fp32")
    np.testing.assert_allclose(found.phrase, expected.phrase, atol=1e-3)
    assert shapes == {(6, 16), (3, 32), (1, 64), (4, 96)}


def test_a_wrong_encoder_or_device_is_named(tmp_path):
    with pytest.raises(ModelError, match="other weights"):
        Tagger(tagger="attention", encoder="sentence-transformers/all-MiniLM-L6-v2")
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(ModelError, match="'gpt2' model"):
        Tagger(tagger="attention", encoder=str(tmp_path))
    with pytest.raises(UsageError, match="no device cuda:63"):
        Tagger(device="cuda:63")


def test_worker_processes_give_the_in_process_result():
    file = write_lines("in.jsonl", corpus(400).values())
    one, two = (
        run("tag", file, "--field", "abstract", "--workers", count).stdout for count in (1, 2)
    )
    assert one == two


@needs_gpu
@pytest.mark.parametrize("name", ["fast", "attention"])
def test_cuda_agrees_with_the_cpu(shipped, words, name):
    cpu = scores_of(shipped, name, words, precision="fp32")
    cuda = scores_of(shipped, name, words, device="cuda")
    np.testing.assert_allclose(cuda.phrase, cpu.phrase, atol=0.15)


@needs_gpu
@pytest.mark.parametrize("name", ["fast", "attention"])
def test_several_processes_feed_every_gpu(name):
    devices = ",".join(f"cuda:{number}" for number in range(torch.cuda.device_count()))
    file = write_lines("in.jsonl", corpus(500).values())
    output = run("tag", file, "--field", "abstract", "--tagger", name, "--device", devices).stdout
    assert output.count('"spans":[{') == 500
