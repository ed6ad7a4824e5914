"""Chooses how to decode a record in MARC's exchange format, whose leader is often wrong."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.decoding import codec_named, likely_code_page

# MARC-8 switches to other scripts with this byte. Code pages have no use for it.
_ESCAPE = b"\x1b"
# A byte beyond ASCII. If it is one of MARC-8's accents, the letter that it goes on is matched too.
_SPECIAL = re.compile(rb"[\xe0-\xfe]{1,3}[\x20-\xdf]?|[\x80-\xff]")
# The halves of a mark that spans two letters, as in romanised Russian.
_HALF_MARKS = b"\xeb\xec\xfa\xfb"
# A file is not in MARC-8 if more than this share of its special characters make no sense in it.
_MAX_NONSENSE_SHARE = 0.25
# A word in a code page for another script. MARC-8 has no such run of bytes.
_OTHER_SCRIPT = re.compile(rb"[\xa0-\xff]{5}")


def decoder(
    location: str, data: bytes, encoding: str | None, is_unimarc: bool
) -> Callable[[bytes], str]:
    """Return the function that decodes the fields of the record whose bytes are `data`."""
    from pymarc import marc8_to_unicode

    if encoding and encoding.lower() in ("marc-8", "marc8"):
        return marc8_to_unicode
    says_utf_8 = data[9:10] == b"a"
    if encoding and not (says_utf_8 and _is_utf_8(data)):
        return partial(bytes.decode, encoding=codec_named(encoding).removesuffix("-sig"))
    # Many systems write UTF-8 although the leader says that the record is in MARC-8.
    if says_utf_8 or _is_utf_8(data) or (is_unimarc and data.isascii()):
        return bytes.decode
    if is_unimarc or (_ESCAPE not in data and _OTHER_SCRIPT.search(data)):
        raise _refusal(location, data)
    return marc8_to_unicode


def refuse_code_page(name: str, records: Sequence[bytes]) -> None:
    """Raise an `InputError` if a file's first `records` are in a code page.

    Nearly any bytes can be decoded as MARC-8, but a code page's letters then come out as accents
    on spaces, or on letters that never have them.
    """
    # The last record is empty or cut off.
    unsure = [data for data in records[:-1] if _ESCAPE not in data and not _is_utf_8(data)]
    specials = [special for data in unsure for special in _SPECIAL.findall(data)]
    if sum(map(_is_nonsense, specials)) > _MAX_NONSENSE_SHARE * len(specials):
        raise _refusal(name, b"".join(data for data in unsure if not data.isascii()))


def _is_utf_8(data: bytes) -> bool:
    """Whether a record is valid UTF-8 beyond ASCII. MARC-8 writes other scripts in ASCII bytes."""
    return not data.isascii() and data.decode(errors="ignore").encode() == data


@lru_cache(4096)
def _is_nonsense(special: bytes) -> bool:
    """Whether the bytes of one special character give no known character in MARC-8."""
    from pymarc import marc8_to_unicode

    text = marc8_to_unicode(special.translate(None, _HALF_MARKS), hide_utf8_warnings=True)
    if special[0] in _HALF_MARKS:
        return not text.isalpha()
    is_control = special in (b"\x88", b"\x89", b"\x8d", b"\x8e")
    return not is_control and (not text.strip() or any(map(unicodedata.combining, text)))


def _refusal(location: str, data: bytes) -> InputError:
    words = b" ".join(part[1:] for part in re.split(rb"[\x1d-\x1f]", data) if not part.isascii())
    return InputError(
        f"{location} is neither in UTF-8 nor, it seems, in MARC-8. Export it in UTF-8, or give "
        f"its `encoding`, which may be {likely_code_page(words)}. If it is MARC-8 after all, "
        "give marc-8. UNIMARC's ISO 5426 cannot be read."
    )
