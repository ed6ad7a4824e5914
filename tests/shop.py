"""A made-up shop of phones and their accessories, with titles alone."""

import random

_PHONES = (
    "iPhone 6, iPhone 6s, iPhone 7, iPhone 7, iPhone 7 Plus, iPhone 8, Samsung Galaxy S6, "
    "Samsung Galaxy S7, Samsung Galaxy S7 Edge, Google Pixel, Nokia 3310"
).split(", ")
_BRANDS = "OtterBox,Speck,Incipio,Kate Spade,Belkin,Anker,Insignia,Mophie,Spigen".split(",")
_COLOURS = "Black,White,Clear,Rose Gold,Blue,Red,Gray,Silver".split(",")
_GOODS = {
    "Hard Shell Case": 15,
    "Leather Case": 10,
    "Wallet Case": 8,
    "Case": 12,
    "Screen Protector": 15,
    "Car Charger": 8,
    "Wall Charger": 8,
    "Armband": 4,
}


def shop(count=600):
    chance, products = random.Random(2), {}
    for number in range(count):
        phone, brand, colour = (chance.choice(own) for own in (_PHONES, _BRANDS, _COLOURS))
        [good] = chance.choices(list(_GOODS), list(_GOODS.values()))
        title = f"{brand} - {good} for {phone} - {colour}"
        if number % 5 == 0:
            title = f"{phone} {chance.choice((16, 32, 64))} GB Cell Phone (Unlocked) - {colour}"
        products[str(number)] = {"title": title}
    return products
