"""The tuned code paths against plain ones, with the real encoders."""

import numpy as np
import pytest
import torch

from tests.support import corpus, run, write_lines
from ucphrase_index import ModelError, Tagger, UsageError
from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._taggers.fast import FastTagger, fast_parts, places
from ucphrase_index._taggers.registry import load_tagger
from ucphrase_index._taggers.torch.checkpoint import Checkpoint
from ucphrase_index._taggers.torch.encoder import Encoder
from ucphrase_index._taggers.torch.student import Student, TorchNetwork

CPU = torch.device("cpu")
SENTENCES = [
    "The heat island effect warms cities.",
    "Unsupervised tagging of keyphrases needs no annotators at all.",
]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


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
    tagger = load_tagger(shipped, "attention", Hardware(device="cpu"))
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
    on_device = FastTagger(forms, weights, TorchNetwork(student, CPU)).score(words)
    np.testing.assert_allclose(on_device.phrase, scores.phrase, atol=1e-3)


def test_a_wrong_encoder_or_device_is_named(tmp_path):
    with pytest.raises(ModelError, match="other weights"):
        Tagger(tagger="attention", encoder="sentence-transformers/all-MiniLM-L6-v2")
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(ModelError, match="'gpt2' model"):
        Tagger(tagger="attention", encoder=str(tmp_path))
    with pytest.raises(UsageError, match="no device cuda:63"):
        Tagger(device="cuda:63")


def test_worker_processes_give_the_in_process_result():
    file = write_lines("in.jsonl", corpus(300).values())
    one, two = (
        run("tag", file, "--field", "abstract", "--workers", count).stdout for count in (1, 2)
    )
    assert one == two


@needs_gpu
@pytest.mark.parametrize("name", ["fast", "attention"])
def test_cuda_agrees_with_the_cpu(shipped, words, name):
    cpu, cuda = (
        load_tagger(shipped, name, h).score(words)
        for h in (Hardware(device="cpu", precision="fp32"), Hardware(device="cuda"))
    )
    np.testing.assert_allclose(cuda.phrase, cpu.phrase, atol=0.15)


@needs_gpu
@pytest.mark.parametrize("name", ["fast", "attention"])
def test_several_processes_feed_every_gpu(name):
    devices = ",".join(f"cuda:{number}" for number in range(torch.cuda.device_count()))
    file = write_lines("in.jsonl", corpus(500).values())
    output = run("tag", file, "--field", "abstract", "--tagger", name, "--device", devices).stdout
    assert output.count('"spans":[{') == 500
