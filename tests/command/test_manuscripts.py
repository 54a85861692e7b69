"""What `cltts say --file` speaks of a DOCX and of a PDF. The texts are model-written."""

import json
import re

from manuscripts import PICTURE, lines, make_docx, make_pdf, paragraph, run
from support import TINY, command, say


def read(path):
    """The sentences, with a bar between them, and the titles of the chapters."""
    result = command("cltts", "check", "-m", TINY, "--json", "-f", path)
    assert result.returncode == 0, result.stderr
    sentences = [s["text"].rstrip(".") for s in json.loads(result.stdout)["sentences"]]
    listing = say("-f", path, "--list-chapters").stdout.decode()
    return "|".join(sentences), re.findall(r"\d  (.*)  \(", listing)


def refusal(path):
    result = say("-f", path, "--list-chapters")
    assert (result.returncode, result.stdout) == (4, b"")
    return result.stderr.decode()


def test_docx_is_read_as_it_shows(tmp_path):
    item = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
    raised = '<w:vertAlign w:val="superscript"/>'
    cells = "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in ("Oats", "5%", "two sacks"))
    box = f"<w:r><w:txbxContent>{paragraph('Boxed.')}</w:txbxContent></w:r>"
    path = make_docx(
        tmp_path / "a.docx",
        paragraph("The Mill", style="Titel"),
        paragraph("The Gate 3", style="TOC1"),
        paragraph("The Gate", style="berschrift1"),
        paragraph(
            "It was ",
            f"<w:del>{run('shut')}</w:del><w:moveFrom>{run('gone')}</w:moveFrom>",
            f"<w:ins>{run('op')}</w:ins>",
            "en.",
            '<w:r><w:footnoteReference w:id="2"/></w:r><w:r><w:instrText>PAGE</w:instrText></w:r>',
            run(" Hidden.", "<w:vanish/>") + run(" Secret.", '<w:rStyle w:val="Secret"/>'),
            run(" Shown.", '<w:rStyle w:val="Secret"/><w:vanish w:val="0"/>'),
        ),
        paragraph("Two para", properties="<w:rPr><w:del/></w:rPr>"),
        paragraph(
            "graphs",
            run("3", raised),
            " of 5 m",
            run("2", raised),
            " and 10",
            run("−6", raised),
            ".",
        ),
        paragraph("Home", style="Own"),
        paragraph("Wheat", properties=item) + paragraph("Rye", properties=item),
        f"<w:tbl><w:tr>{cells}</w:tr><w:tr><w:trPr><w:del/></w:trPr>{cells}</w:tr></w:tbl>",
        paragraph("They ", f"<w:Choice>{box}</w:Choice><w:Fallback>{box}</w:Fallback>", "left."),
        footnotes=f'<w:footnote w:id="2">{paragraph("A note.")}</w:footnote>',
    )
    assert read(path) == (
        "The Mill|The Gate|It was open|Shown|Two paragraphs of 5 m² and 10⁻⁶|A note|"
        "Home|4|Wheat|5|Rye|Oats, 5%, two sacks|They left|Boxed",
        ["The Gate", "Home"],
    )


def test_docx_without_styles_has_chapters(tmp_path):
    texts = "Chapter One", "It rained.", "Chapter Two", "It stopped."
    path = make_docx(tmp_path / "a.docx", *map(paragraph, texts))
    assert read(path)[1] == ["Chapter One", "Chapter Two"]


def test_docx_with_bold_lines_has_chapters(tmp_path):
    texts = "The Mill", "Never again!", "It rained.", "The Road", "It stopped."
    blocks = [paragraph(run(text, "" if text.startswith("It") else "<w:b/>")) for text in texts]
    assert read(make_docx(tmp_path / "a.docx", *blocks))[1] == ["The Mill", "The Road"]


def test_docx_numbers_only_what_word_shows(tmp_path):
    item = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
    section, empty = paragraph(properties=f"{item}<w:sectPr/>"), paragraph(properties=item)
    wheat, rye = paragraph("Wheat", properties=item), paragraph("Rye", properties=item)
    assert read(make_docx(tmp_path / "a.docx", wheat, section, empty, rye))[0] == "4|Wheat|6|Rye"


def test_docx_stray_languages_split_no_sentence(tmp_path):
    english, czech = '<w:lang w:val="en-US"/>', '<w:lang w:val="cs-CZ"/>'
    parts = [
        ("We thank Ji", english),
        ("ří", czech),
        (" for the data of the mill ", english),
        ("(Reed and Vale, page four)", f"<w:noProof/>{czech}"),
        (" and ", english),
        ("for all of the work that he did with it.", czech),
    ]
    path = make_docx(tmp_path / "a.docx", paragraph(*(run(*part) for part in parts)))
    assert read(path)[0] == "".join(text for text, _ in parts).rstrip(".")
    phrase = (
        run("He said ", english) + run("dobrý den, pane", czech) + run(" and left us.", english)
    )
    assert read(make_docx(path, paragraph(phrase)))[0] == "He said|dobrý den, pane|and left us"


def test_bad_docx_is_refused(tmp_path):
    path = tmp_path / "a.docx"
    assert "DOCX's file word/document2.xml is damaged" in refusal(make_docx(path, "<w:p>"))
    path.write_bytes(path.read_bytes()[:300])
    assert "DOCX is damaged or not whole" in refusal(path)
    assert "over 64 MB in one file" in refusal(make_docx(path, " " * (65 << 20)))
    prolog = f'<!DOCTYPE d [<!ENTITY e "{"word " * 200}">]>'
    assert "entities" in refusal(make_docx(path, paragraph("&e;" * 200), prolog=prolog))


def margins(number):
    return lines("Notes on Mills", top=40) + lines(f"- {number} -", left=300, top=750)


def test_pdf_columns_are_read_in_order_without_the_margins(tmp_path):
    # The paragraphs of both columns start at the same heights, and the right one is drawn first.
    first = (
        lines(
            "so the wheel turns all day.\nThe stones grind the grain.\n\n"
            "Flour falls into the sacks,\nand the miller takes an ex-",
            left=250,
            top=160,
        )
        + lines("Water and the Wheel That It Turns", top=100, size=18)
        + lines(
            "The river^1 feeds the pond.\nThe pond stays always full.\n\n"
            "A gate lets the water pass,\nand it falls on the paddles",
            top=160,
        )
        + lines("^1It is a small one.", top=700, size=8)
    )
    second = lines("tra share for his own work.") + lines("Wind", top=140, size=18)
    second += lines("Sails need no river at all.", top=170)
    path = make_pdf(tmp_path / "a.pdf", [margins(7) + first, margins(8) + second])
    assert read(path) == (
        "Water and the Wheel That It Turns|The river feeds the pond|The pond stays always full|"
        "A gate lets the water pass, and it falls on the paddles so the wheel turns all day|"
        "The stones grind the grain|"
        "Flour falls into the sacks, and the miller takes an extra share for his own work|"
        "It is a small one|Wind|Sails need no river at all",
        ["Water and the Wheel That It Turns", "Wind"],
    )


def test_pdf_line_numbers_are_left_out(tmp_path):
    rows = (
        "The river feeds the",
        "pond, and then the",
        "pond feeds a wheel",
        "that turns all day",
        "long.",
    )
    numbers = lines("11\n12\n13\n14\n15", left=40, top=300)
    page = numbers + lines("\n".join(rows), top=300)
    assert read(make_pdf(tmp_path / "a.pdf", [page]))[0] == " ".join(rows).rstrip(".")
    # These are a table's, since other text stands as far out.
    table = lines("The mills by age.", left=40, top=270) + page
    assert "13 pond" in read(make_pdf(tmp_path / "a.pdf", [table]))[0]


def test_pdf_footnotes_that_repeat_are_no_footer(tmp_path):
    pages = [
        lines(f"{text}^{n} was long enough.", top=300) + lines(f"^{n}  Ibid.", top=700, size=8)
        for n, text in ((4, "The spring"), (7, "The summer"))
    ]
    assert read(make_pdf(tmp_path / "a.pdf", pages))[0].count("Ibid") == 2


def test_pdf_page_number_right_below_the_text(tmp_path):
    first = lines("The wheel turns all\nday, and the stones", top=700) + lines("8", 120, 724)
    second = lines("grind the grain.", top=700) + lines("9", 120, 724)
    path = make_pdf(tmp_path / "a.pdf", [first, second])
    assert read(path)[0] == "The wheel turns all day, and the stones grind the grain"


def test_pdf_keeps_a_hyphen_that_the_document_has_elsewhere(tmp_path):
    text = (
        "Grain-dryer lofts stand by the mill-race.\n"
        "The miller likes to watch the old Mill-\n"
        "race, and he mends the two long grain-\n"
        "dryers. His wife counts all the mill-\n"
        "stones and then she writes a long meta-\n"
        "analytic note."
    )
    assert read(make_pdf(tmp_path / "a.pdf", [lines(text)]))[0].split("|")[1:] == [
        "The miller likes to watch the old Mill-race, and he mends the two long grain-dryers",
        "His wife counts all the millstones and then she writes a long meta-analytic note",
    ]


def test_pdf_appendix_leaves_the_paper_its_chapters(tmp_path):
    def list_chapters(*headings):
        pages = [
            lines(title, top=200, size=size) + lines("The wheel turns all day long.", top=250)
            for title, size in headings
        ]
        return read(make_pdf(tmp_path / "a.pdf", pages))[1]

    sections = ("Water", 12), ("Wind", 12), ("Steam", 12)
    appendix = ("Tables", 18), ("Weights", 12), ("Drawings", 18)
    expected = ["Mills", "Water", "Wind", "Steam", "Tables", "Drawings"]
    for title_size in (18, 24):
        assert list_chapters(("Mills", title_size), *sections, *appendix) == expected
    # The sections of a book's first chapter stay in that chapter.
    book = list_chapters(("Chapter 1", 18), *sections, ("Chapter 2", 18))
    assert book == ["Chapter 1", "Chapter 2"]


def test_pdf_outline_gives_the_chapters(tmp_path):
    pages = [lines("Spring came.\n\nSummer came."), lines("It went on.\n\nAutumn\n\nIt fell.")]
    outline = ("First", 0, 0), ("Second", 0, 112), ("Autumn", 1, 0)
    path = make_pdf(tmp_path / "a.pdf", pages, outline)
    assert read(path)[1] == ["First", "Second", "Autumn"]
    say("-f", path, "--chapters", 2, "-o", tmp_path / "a.wav", "-c", tmp_path / "a.json")
    spoken = json.loads((tmp_path / "a.json").read_text())["sentences"]
    assert [sentence["text"] for sentence in spoken] == ["Summer came.", "It went on."]


def test_pdf_without_text_is_refused_as_a_scan(tmp_path):
    path = tmp_path / "a.pdf"
    assert re.search("scan.*ocrmypdf", refusal(make_pdf(path, [PICTURE, PICTURE])))
    partly = say("-f", make_pdf(path, [PICTURE, lines("Words.")]), "--list-chapters")
    assert partly.returncode == 0 and b"1 of the PDF's 2 pages" in partly.stderr
    path.write_text("%PDF-1.4\n1 0 obj\n")
    assert "PDF is damaged" in refusal(path)
