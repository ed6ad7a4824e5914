"""Writes small PDFs in Helvetica, on A4 pages."""

from pathlib import Path

FONT = "/Subtype/Type1/BaseFont/Helvetica/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[{}]>>"
# The codes that the font has for glyphs that Windows-1252 lacks.
EXTRA_GLYPHS = {"ﬁ": (1, "fi"), "ﬂ": (3, "fl"), "ı": (4, "dotlessi"), "ˇ": (5, "caron")}


def lines(*texts, x=72, y=750, size=11, step=14):
    """Draws lines downwards from (x, y). ^{...} is raised, _{...} lowered, and "" a blank line."""
    drawn = []
    for number, text in enumerate(texts):
        text = text.replace("(", "\\(").replace(")", "\\)")
        text = text.replace("^{", f") Tj /F {0.65 * size} Tf {0.35 * size} Ts (")
        text = text.replace("_{", f") Tj /F {0.65 * size} Tf {-0.2 * size} Ts (")
        text = text.replace("}", f") Tj /F {size} Tf 0 Ts (")
        drawn.append(f"BT /F {size} Tf {x} {y - number * step} Td ({text}) Tj ET\n")
    return "".join(drawn)


def write_pdf(name, *pages, info="", font=None):
    differences = " ".join(f"{code}/{glyph}" for code, glyph in EXTRA_GLYPHS.values())
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        f"<</Type/Font{font or FONT.format(differences)}>>",
        f"<<{info}>>",
    ]
    for page in pages:
        content = page.translate({ord(text): code for text, (code, _) in EXTRA_GLYPHS.items()})
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R/Info 4 0 R>>\nstartxref\n{len(text)}\n%%EOF\n"
    Path(name).write_bytes(f"{text}xref\n0 {size}\n{table}{trailer}".encode("cp1252"))
