"""Keys, labels and offsets outside English."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import ROOT, assert_matches_its_text
from ucphrase_index import Tagger
from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._pipeline.languages import shipped_model

KEYS = [
    ("de", "neuronales netz", "neuronale Netze; neuronalen Netzen; neuronalen Netzes"),
    ("de", "große straße", "großen Straßen"),
    ("de", "ki-system", "KI-Systeme; KI-Systemen"),
    ("de", "tiefseeforschungsschiff", "Tiefseeforschungsschiffen; Tiefseeforschungsschiffes"),
    ("de", "krankenhaus", "Krankenhäusern"),
    ("fr", "réseau de neurones", "réseaux de neurones"),
    ("fr", "système d'exploitation", "systèmes d’exploitation"),
    ("fr", "réseau neuronal", "réseaux neuronaux"),
    ("de", "erneuerbare energie", "erneuerbaren Energien"),
    ("de", "zweiter weltkrieg", "Zweiten Weltkriegs"),
    ("de", "kabelloser kopfhörer", "kabellose Kopfhörer"),
    ("fr", "lunettes de soleil", "lunettes de soleil"),
    ("it", "cloroplasto", "cloroplasti"),
    ("pl", "sony", "Sony"),
    ("ru", "хлоропласт", "хлоропласты"),
    ("es", "red neuronal", "redes neuronales"),
    ("pt", "eleição presidencial", "eleições presidenciais"),
    ("it", "banca centrale", "banche centrali"),
    ("it", "ministero dell'interno", "ministeri dell’interno"),
    ("it", "file di configurazione", "file di configurazione"),
    ("nl", "neuraal netwerk", "neurale netwerken; neurale netwerk"),
    ("nl", "politieke partij", "politieke partijen"),
    ("pl", "sieć neuronowa", "sieci neuronowych; sieciach neuronowych; sieci neuronowe"),
    ("pl", "jan kowalski", "Jana Kowalskiego"),
    ("ru", "нейронная сеть", "нейронных сетей; нейронную сеть; нейронными сетями"),
    ("ru", "обработка изображений", "обработке изображений"),
    ("ru", "владимир путин", "Владимиром Путиным"),
    ("ru", "рижский бальзам", "рижского бальзама"),
    ("zh", "神经网络模型", "神经网络模型"),
    ("ja", "機械学習", "機械学習"),
]


@pytest.mark.parametrize(("language", "key", "forms"), KEYS)
def test_a_phrases_forms_share_a_key_whose_words_agree(language, key, forms):
    lexicon = shipped_model(language).lexicon
    splitter, spellings = Splitter(lexicon), Spellings(lexicon)
    for form in (key, *forms.split("; ")):
        assert closed(splitter.key(form)) == key
        as_written = " ".join(splitter.split([form]).folded())
        assert spellings.signature(as_written) == spellings.signature(splitter.key(form))


@pytest.mark.parametrize(
    ("language", "written", "label"),
    [
        ("de", "neuronalen Netzes", "neuronales Netz"),
        ("de", "Vereinigten Staaten", "Vereinigte Staaten"),
        ("ru", "Соединённых Штатов", "Соединенные Штаты"),
        ("ru", "Марии Захаровой", "Мария Захарова"),
        ("ru", "Владимир Сосульников", "Владимир Сосульников"),
        ("pl", "Najwyższego Pensylwanii", "Najwyższego Pensylwanii"),
        ("pl", "Unii Europejskiej", "Unia Europejska"),
    ],
)
def test_a_label_is_in_the_nominative_and_keeps_its_number_and_capitals(language, written, label):
    assert shipped_model(language).lexicon.analyser.label(written) == label


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        (
            "Die Vereinten Nationen setzen auf neuronale Netze.",
            "vereinte nationen; neuronales netz",
        ),
        (
            "Les Nations unies étudient l’intelligence artificielle.",
            "nations unies; intelligence artificielle",
        ),
        ("En Estados Unidos se estudian las redes neuronales.", "estados unidos; red neuronal"),
        ("Las redes sociales y la política en España.", "red social"),
        ("Histoire de la Révolution française", "révolution française"),
        ("Die Armee der Vereinigten Staaten bezog Stellung am Rhein.", "vereinigte staaten"),
        ("O governo estuda as energias renováveis.", "energia renovável"),
        ("Il governo discute dell'intelligenza artificiale.", "intelligenza artificiale"),
        ("De regering investeert in neurale netwerken.", "neuraal netwerk"),
        (
            "Rząd rozmawia z Unią Europejską o sieciach neuronowych.",
            "unia europejska; sieć neuronowa",
        ),
        ("Правительство говорит о нейронных сетях.", "нейронная сеть"),
        ("我们用🧪训练了卷积神经网络。", "卷积神经网络"),
        ("私たちは🧪で機械学習を研究している。", "機械学習"),
    ],
)
def test_a_sentence_finds_its_language_and_its_phrases(tagger, text, phrases):
    found = tagger.tag(text)
    assert set(phrases.split("; ")) <= {span["phrase"] for span in found["spans"]}
    assert_matches_its_text({"text": text, "ucphrase": found}, ["text"])


def test_what_a_product_is_without_is_no_keyphrase(tagger):
    found = tagger.tag("Os auscultadores sem fio têm uma bateria. O teclado sem fio também.")
    assert "bateria" in found["keyphrases"] and "fio" not in found["keyphrases"]


PIECES = st.sampled_from(
    [
        *"機械学習 神经 网络 の ・ ー 。 ＡＩ l' d’ réseaux Netzen сетей ß İ -".split(),
        *"<b> &amp; | ; 3".split(),
        " ",
        "\n",
    ]
)


@pytest.mark.parametrize("language", ["de", "fr", "ru", "pl", "zh", "ja"])
def test_any_text_keeps_exact_offsets_and_an_entry_for_each_phrase(language):
    tagger = Tagger(language=language)

    @settings(max_examples=40)
    @given(st.lists(PIECES | st.text(max_size=3), max_size=30).map("".join))
    def check(text):
        found = tagger.tag(text)
        assert_matches_its_text({"text": text, "ucphrase": found}, ["text"])
        assert found["evidence"].count("|") == max(0, len(set(found["phrases"])) - 1)

    check()


def test_the_model_is_at_most_20_mb():
    assert sum(path.stat().st_size for path in (ROOT / "models/multi-1").iterdir()) <= 20_000_000
