"""Text as it arrives from OCR, databases, web pages, feeds and shops."""

import pytest

from ucphrase_index import Tagger

FINDING = "Night shifts harm the working memory of train drivers."


def keys(tagger, text):
    return set(tagger.tag(text)["phrases"])


@pytest.mark.parametrize("hyphen", ["-", "\u00ac", "\u2e17", "\u2011"])
def test_a_word_is_joined_over_any_hyphen_at_a_lines_end(tagger, hyphen):
    text = f"The canal com{hyphen}\npany built a stone aque{hyphen} \r\nduct."
    assert keys(tagger, text) == keys(tagger, "The canal company built a stone aqueduct.")
    assert tagger.tag(text)["spans"][0]["text"] == f"canal com{hyphen}\npany"


@pytest.mark.parametrize("space", [" ", "\u3000"])
@pytest.mark.parametrize(
    "text", ["太阳能电池的效率逐年提高。风力发电也在发展。", "機械学習を用いた画像認識の研究です。"]
)
def test_a_space_after_each_letter_changes_no_key(tagger, text, space):
    spaced = space.join(text)
    found = tagger.tag(spaced)
    assert found["keyphrases"] == tagger.tag(text)["keyphrases"]
    assert {spaced[s["start"] : s["end"]].replace(space, "") for s in found["spans"]} == {
        span["phrase"] for span in tagger.tag(text)["spans"]
    }


@pytest.mark.parametrize(
    "notice",
    [
        "(PsycInfo Database Record (c) 2019 APA, all rights reserved)",
        "(PsycINFO Database Record (c) 2012 APA, all rights reserved).",
        "(PsycINFO Database Record",
        "[ABSTRACT FROM PUBLISHER]",
        "[Abstract from author] Copyright of Rail Safety is the property of Thornbury House and "
        "its content may not be copied. Users should refer to the published version of the "
        "material for the full abstract. (Copyright applies to all Abstracts.)",
        "(ABSTRACT TRUNCATED AT 250 WORDS)",
        "(Contains 4 tables and 2 figures.)",
        "[PUBLICATION ABSTRACT]",
    ],
)
def test_a_databases_notice_gives_no_key(tagger, notice):
    assert keys(tagger, f"{FINDING} {notice}") == keys(tagger, FINDING)


def test_a_remark_in_brackets_is_no_notice(tagger):
    assert "abstract algebra" in keys(tagger, "She teaches one course (abstract algebra)")


@pytest.mark.parametrize(
    "page",
    [
        "<nav><ul><li>Gift cards</li></ul></nav><p>{}</p><footer>Privacy policy</footer>",
        "<header><h1>Gift cards</h1></header><article><p>{}</p></article><aside>Book club</aside>",
        "<div role='navigation'><div>Gift cards</div><p>Book club</div><p>{}</p>",
        '<div class="wide site-footer"><a href=a>Book club</a></div><select>Gift cards</select>{}',
        "<body><div>Gift cards</div><main><p>{}</p></main><p>Privacy policy</p></body>",
    ],
)
def test_a_sites_navigation_gives_no_key(tagger, page):
    assert keys(tagger, page.format(FINDING)) == keys(tagger, FINDING)


@pytest.mark.parametrize(
    "page",
    [
        "<body><header><h1>Sleep debt</h1></header><p>{}</p></body>",
        '<div class="menu"><p>Sleep debt</p></div><p>{}</p>',
        "Open it with `<footer>`. Sleep debt grows. Close it with `</footer>`. {}",
        "---\nWarning: it grows.\nSleep debt is common.\n---\n{}",
    ],
)
def test_content_that_only_resembles_navigation_or_settings_is_read(tagger, page):
    assert "sleep debt" in keys(tagger, page.format(FINDING))


def test_an_articles_own_header_and_a_page_of_nothing_else_are_read(tagger):
    page = f"<article><header><h1>Sleep debt</h1></header><p>{FINDING}</p></article>"
    assert "sleep debt" in keys(tagger, page)
    assert "gift card" in keys(tagger, "<nav>Gift cards</nav>")


@pytest.mark.parametrize(
    "settings",
    [
        "---\ntitle: Sleep debt\nlayout: blog post\nauthor: Night Desk\n---",
        "---\r\nlayout: blog post\r\ntags:\r\n  - sleep debt\r\nsidebar: left column\r\n---",
        '+++\ntitle = "Sleep debt"\n[extra]\nlayout = "blog post"\n+++',
    ],
)
def test_front_matter_gives_only_what_describes_the_document(tagger, settings):
    assert keys(tagger, f"{settings}\n\n{FINDING}") == keys(tagger, FINDING) | {"sleep debt"}


def test_text_between_two_rules_is_no_front_matter(tagger):
    assert "working memory" in keys(tagger, f"---\n{FINDING}\n---\nSo they rest.")


@pytest.mark.parametrize("post", ["RT @rail_news: {}", "@Ana_H @bo@toot.example {} via @desk9."])
def test_a_handle_is_no_key(tagger, post):
    assert keys(tagger, post.format(FINDING)) == keys(tagger, FINDING)


def test_a_scoped_package_and_an_assay_are_no_handles(tagger):
    found = " ".join(keys(tagger, "We ran RT-PCR with @kubernetes/client installed."))
    assert "rt pcr" in found and "kubernetes" in found


@pytest.mark.parametrize(
    "text", ["Tea Towel 45 x 70 cm", "Wool Hat 58 cm", "Clinic cuts falls to 2.1 per 1,000"]
)
def test_figures_and_units_show_no_language(tagger, text):
    assert tagger.tag(text)["language"] == "en"


@pytest.mark.parametrize("gap", ["\n\n", " "])
def test_a_translation_gives_no_keys_in_the_first_language(tagger, gap):
    spanish = (
        "Este trabajo estudia la calidad del agua en los pozos de las zonas rurales del norte. "
        "Los análisis muestran que los nitratos superan el límite legal en la mitad de los pozos."
    )
    english = "This paper studies water quality in rural wells. Nitrates exceed limits. Rain helps."
    assert keys(tagger, spanish + gap + english) == keys(tagger, spanish)


@pytest.mark.parametrize("title", ["Управление водными ресурсами", "إدارة المياه في مصر"])
def test_a_title_in_another_script_leaves_an_english_summary_its_phrases(title):
    found = Tagger(fields=["title", "abstract"]).tag({"title": title, "abstract": FINDING})
    assert (found["language"], "working memory" in found["phrases"]) == ("en", True)


def test_german_in_capitals_has_the_keys_of_sentence_case(tagger):
    title = "Der Einfluss sozialer Medien auf politische Parteien"
    assert keys(tagger, title.upper()) == keys(tagger, title) >= {"politische partei"}


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Die Wärmepumpe ist leise.", "wärmepumpe"),
        ("Eine elektrische Teichpumpe ist leise.", "elektrische teichpumpe"),
        ("Die Hanse war reich.", "hanse"),
        ("Die Bildrate ist hoch.", "bildrate"),
        ("Die Tablette wirkt schnell.", "tablette"),
        ("Die Apparate sind teuer.", "apparat"),
        ("Die Energiepreise sind hoch.", "energiepreis"),
    ],
)
def test_a_german_key_is_a_word(tagger, text, key):
    assert key in keys(tagger, text)


@pytest.mark.parametrize(
    ("text", "whole", "cut"),
    [
        ("She moved to Beverly Hills last year.", "beverly hills", "beverly hill"),
        ("They drove from Cedar Rapids to the coast.", "cedar rapids", "cedar rapid"),
        ("A letter from Jessica Chambers came.", "jessica chambers", "jessica chamber"),
        ("We chose naive Bayes for speed.", "naive bayes", "naive bay"),
        ("Ohm's law relates current to voltage.", "ohm's law", "ohm"),
        ("We derive Wien's law from theory.", "wien's law", "wien"),
        ("The value of Planck's constant is small.", "planck's constant", "planck"),
        ("We used Fisher's exact test on it.", "fisher's exact test", "fisher"),
        ("The iPhone 15 Pro Max sold well.", "iphone 15 pro max", "pro"),
        ("We all moved to Windows 11 in May.", "windows 11", "may"),
        ("Apple iPad Air 5 64GB Space Gray", "ipad air 5", "apple ipad air"),
        ("Two airlines grounded the Boeing 737 Max.", "boeing 737 max", "max"),
    ],
)
def test_a_name_stays_whole(tagger, text, whole, cut):
    found = tagger.tag(text)
    assert whole in {span["phrase"] for span in found["spans"]}
    assert cut not in found["phrases"]


@pytest.mark.parametrize(
    "text",
    [
        "Holt's law was passed, and Holt thanked the senate.",
        "Acme's revenue rose last year.",
        "On March 15 Americans voted.",
    ],
)
def test_an_owner_and_a_date_are_no_names(tagger, text):
    assert not [key for key in keys(tagger, text) if "'s" in key or any(map(str.isdigit, key))]


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("M6 x 25 mm Coach Bolt (50-Pack)", "coach bolt"),
        ("Norvale 3/4 in. x 10 ft. Copper Pipe", "copper pipe"),
        ("Corvo 18V 24 in. W x 12 in. D Wall Cabinet", "wall cabinet"),
        ("12pcs 16oz Travel Mug", "travel mug"),
        ("Brantley 4.5 cu. ft. Chest Freezer, 115-Volt", "chest freezer"),
        ("garden hose, 15 m, 2 gal. watering can", "garden hose"),
    ],
)
def test_a_products_title_gives_its_kind_and_not_its_sizes(tagger, title, kind):
    found = keys(tagger, title)
    words = {word for key in found for word in key.split()} - {"m6"}
    assert kind in found
    assert not words & {"x", "mm", "ft", "cu", "gal", "m"} and all(map(str.isalpha, words))


def test_a_term_with_a_figure_is_no_size(tagger):
    assert "3d printing" in keys(tagger, "Advances in 3D Printing")
    assert "5-fluorouracil" in " ".join(keys(tagger, "Toxicity of 5-Fluorouracil in Older Adults"))
