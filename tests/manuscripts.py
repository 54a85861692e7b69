"""Writes small DOCX and PDF files for the tests, straight from the two formats' specifications."""

import zipfile

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STYLES = """
<w:style w:styleId="Titel"><w:name w:val="Title"/></w:style>
<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
<w:style w:styleId="Own"><w:name w:val="Own"/><w:basedOn w:val="berschrift1"/></w:style>
<w:style w:styleId="Secret"><w:name w:val="Secret"/><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="TOC1"><w:name w:val="toc 1"/><w:basedOn w:val="TOC1"/></w:style>"""
NUMBERING = """
<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="4"/>
<w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>"""


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*parts, style=None, properties=""):
    """Each of `parts` is markup, or the text of a run."""
    properties += f'<w:pStyle w:val="{style}"/>' if style else ""
    runs = "".join(part if part.startswith("<") else run(part) for part in parts)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def relate(**targets):
    link = f'<Relationship Type="{RELATION}/{{}}" Target="{{}}"/>'
    return (
        f"<Relationships>{''.join(link.format(*item) for item in targets.items())}</Relationships>"
    )


def make_docx(path, *blocks, footnotes="", prolog=""):
    parts = {"styles": STYLES, "numbering": NUMBERING, "footnotes": footnotes}
    parts["header"] = paragraph("Running header")
    body = f"{prolog}<w:document {WORD}><w:body>{''.join(blocks)}</w:body></w:document>"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", relate(officeDocument="word/document2.xml"))
        archive.writestr("word/document2.xml", body)
        archive.writestr("word/_rels/document2.xml.rels", relate(**{p: f"{p}.xml" for p in parts}))
        for name, content in parts.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {WORD}>{content}</w:{name}>")
    return path


def lines(text, left=72, top=100, size=10):
    """Draws in Courier, whose letters are 0.6 of its size wide. "^1" is a raised digit."""
    drawn = ""
    for number, line in enumerate(text.split("\n")):
        first, *rest = line.split("^")
        drawn += f"BT /F {size} Tf {left} {792 - top - 1.2 * size * number} Td ({first}) Tj "
        for part in rest:
            drawn += f"/F {size * 0.6} Tf 4 Ts ({part[0]}) Tj /F {size} Tf 0 Ts ({part[1:]}) Tj "
        drawn += "ET\n"
    return drawn


PICTURE = "q 500 0 0 700 50 50 cm BI /W 2 /H 2 /BPC 8 /CS /G ID abcd EI Q\n"


def make_pdf(path, pages, outline=()):
    """`pages` are content streams. An entry of the `outline` is a title, a page and a height."""
    first_entry = 5 + 2 * len(pages)
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    ends = f"/First {first_entry} 0 R /Last {first_entry + len(outline) - 1} 0 R"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier >>",
        f"<< /Type /Outlines {ends if outline else ''} >>",
    ]
    for content in pages:
        resources = f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} >>")
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    for number, (title, page, top) in enumerate(outline, 1):
        following = f"/Next {len(objects) + 2} 0 R" * (number < len(outline))
        target = f"[{5 + 2 * page} 0 R {f'/XYZ 0 {792 - top} 0' if top else '/Fit'}]"
        objects.append(f"<< /Title ({title}) /Parent 4 0 R /Dest {target} {following} >>")
    data, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(data)}\n%%EOF"
    path.write_text(data + table + trailer)
    return path
