"""The options of the two commands that train a model."""

from dataclasses import dataclass

from ucphrase_index._base.options.declaring import Option, PathOption
from ucphrase_index._base.options.enriching import DeviceOptions, FieldsOption, QueryOption
from ucphrase_index._base.options.reading import EncodingOption

CLASSIFIERS = ("cnn", "tie-or-break", "bio-crf", "embedding", "fine-tuned")


@dataclass
class _OutOption:
    out: PathOption[str] = PathOption(None, "The folder to write the model to.", required=True)


@dataclass(kw_only=True)
class _SeedOption:
    seed: Option[int] = Option(
        0, "The random seed. The same seed and data give the same model.", most=2**31 - 1
    )


@dataclass(kw_only=True)
class TrainOptions(DeviceOptions, _SeedOption, QueryOption, FieldsOption, _OutOption):
    """The options of `train`."""

    max_docs: Option[int] = Option(2000, "Train on a random sample of this size.", least=1)
    language: Option[str] = Option("en", "The text's language, as a code such as en, fr or de.")
    layers: Option[int] = Option(3, "How many of the encoder's layers to read attention from.")
    tagger: Option[str] = Option(
        "fast",
        "With fast, both taggers are trained. With attention, only that one is.",
        choices=("fast", "attention"),
    )
    classifier: Option[str] = Option(
        "cnn",
        "The attention tagger's classifier: cnn, or one that the paper compares it with "
        "(tie-or-break, bio-crf, embedding or fine-tuned).",
        choices=CLASSIFIERS,
    )
    gazetteer: PathOption[str | None] = PathOption(
        None, "Learn from the phrases in this list, and not from those that documents repeat."
    )
    keywords: Option[str | None] = Option(
        None,
        "A field that holds authors' or cataloguers' keywords. The ranking is learnt from the "
        "documents that have some, and scored on a part of them that is held out.",
    )
    subjects: Option[str | None] = Option(
        None,
        "A field that holds cataloguers' subject headings. The model learns from them which "
        "headings to give, when it is used with a thesaurus.",
    )
    thesaurus: PathOption[str | None] = PathOption(
        None, "The thesaurus that those headings come from. Default: the field's own values."
    )


@dataclass(kw_only=True)
class TypeTrainOptions(EncodingOption, _SeedOption, FieldsOption, _OutOption):
    """The options of `train_types`."""

    dev: PathOption[str | None] = PathOption(
        None, "Labels that only decide when to stop. Default: a tenth of the documents."
    )
    unlabelled: PathOption[str | None] = PathOption(
        None,
        "A file or folder of text from the same field, with no labels. The fast type tagger learns "
        "from it too, and comes nearer to the full one.",
    )
    encoder: Option[str | None] = Option(
        None,
        "The pretrained encoder, of the BERT or RoBERTa family, by its name or folder; or bilstm "
        "for the paper's network. Default: intfloat/e5-small-v2.",
    )
    epochs: Option[int | None] = Option(
        None, "The most passes over the labels. Default: chosen by their number.", least=1
    )
    model: PathOption[str | None] = PathOption(
        None, "The phrase model whose rules split the text into words. Default: the shipped one."
    )
    device: Option[str] = Option(
        "auto", "Where to train: auto, cpu, cuda, or a GPU such as cuda:1."
    )
