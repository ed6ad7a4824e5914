"""Made-up documents in several languages, each about one of a few subjects."""

import random

# Each language's subjects, as a key and its forms in the three frames, and then those frames.
LANGUAGES = {
    "de": (
        {
            "neuronales netz": ("Neuronale Netze", "neuronalen Netzen", "neuronaler Netze"),
            "windkraftanlage": ("Windkraftanlagen",) * 3,
            "korallenriff": ("Korallenriffe", "Korallenriffen", "Korallenriffe"),
        },
        "{} im Jahr {n}",
        "Wir arbeiten seit {n} Tagen mit {}.",
        "Die Kosten {} sind um {n} Prozent gestiegen.",
    ),
    "fr": (
        {
            "réseau de neurones": (
                "réseaux de neurones",
                "réseau de neurones",
                "réseaux de neurones",
            ),
            "panneau solaire": ("panneaux solaires", "panneau solaire", "panneaux solaires"),
            "récif corallien": ("récifs coralliens", "récif corallien", "récifs coralliens"),
        },
        "Les {} en {n}",
        "Nous étudions un {} depuis {n} jours.",
        "On sait que les {} ont changé {n} fois.",
    ),
    "ru": (
        {
            "нейронная сеть": ("Нейронные сети", "нейронную сеть", "нейронных сетях"),
            "солнечная батарея": ("Солнечные батареи", "солнечную батарею", "солнечных батареях"),
            "коралловый риф": ("Коралловые рифы", "коралловый риф", "коралловых рифах"),
        },
        "{} в {n} году",
        "Мы изучаем {} уже {n} дней.",
        "О {} написано {n} раз.",
    ),
    "zh": (
        {key: (key,) * 3 for key in ("人工神经网络", "太阳能电池", "珊瑚礁")},
        "论{}（{n}）",
        "我们研究了{}，已经有{n}天了。",
        "{}在{n}年发生了很大的变化。",
    ),
    "ja": (
        {key: (key,) * 3 for key in ("機械学習", "太陽電池", "風力発電")},
        "{}について（{n}）",
        "私たちは{}を{n}日間調べました。",
        "{}は{n}年に大きく変わった。",
    ),
}
SWEDISH = {
    "title": "Vindkraften växer i norra Sverige",
    "abstract": "Regeringen vill bygga fler vindkraftverk, men många kommuner säger nej till dem.",
}


def documents_in(language, count, subjects=None):
    known, *frames = LANGUAGES[language]
    chance, documents = random.Random(0), {}
    for number in range(count):
        forms = known[chance.choice(subjects or list(known))]
        title, *body = (
            frame.format(form, n=chance.randrange(5, 3000))
            for frame, form in zip(frames, forms, strict=True)
        )
        documents[f"{language}{number}"] = {"title": title, "abstract": " ".join(body)}
    return documents
