"""Makes small books for the tests. Their text is model-written."""

import zipfile

from media import ffmpeg

TITLE, AUTHOR = "The Mill & the Weir", "Anonymous"
CHAPTERS = {
    "The Gate": "The gate was open. Nobody had come in.",
    "Café Nights": "They met at eight.",
    "Home": "Then they went home.",
}
SENTENCES = [
    "The Gate",
    "The gate was open.",
    "Nobody had come in.",
    "Café Nights",
    "They met at eight.",
    "Home",
    "Then they went home.",
]
BODIES = [
    '<h2 id="c0">The Gate</h2><p>The gate was open.<a epub:type="noteref" href="#n">1</a> '
    'Nobody had <span epub:type="pagebreak" title="7">7</span>come in.</p>',
    '<h2 id="c1">Café Nights</h2><p>They met<sup><a href="#n">2</a></sup> at&#160;eight.</p>',
    '<h2 id="c2">Home</h2><p>Then <span class="pagenum">[Pg 9]</span>they went <epub:switch>'
    "<epub:case>away</epub:case><epub:default><i>ho</i>me</epub:default></epub:switch>.</p>",
]


def make_cover():
    return ffmpeg("-f", "lavfi", "-i", "testsrc=s=32x48", "-frames:v", 1, "-f", "mjpeg", "-")


def make_page(body, head=""):
    spaces = 'xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"'
    return f"<html {spaces}><head><title>A page</title>{head}</head><body>{body}</body></html>"


def make_epub(path, version=3, **changes):
    """The second and third chapters share a file. `changes` replace files, or remove them."""
    targets = zip(CHAPTERS, ["z%20one.xhtml", "a.xhtml#c1", "a.xhtml#c2"], strict=True)
    if version == 3:
        links = "".join(f'<li><a href="text/{to}">{name}</a></li>' for name, to in targets)
        contents = make_page(f'<h1>Contents</h1><nav epub:type="toc"><ol>{links}</ol></nav>')
        marks = 'media-type="application/xhtml+xml" properties="nav"', 'properties="cover-image"'
    else:
        point = '<navPoint><navLabel><text>{}</text></navLabel><content src="text/{}"/></navPoint>'
        points = "".join(point.format(name, to) for name, to in targets)
        contents = f"<ncx><navMap>{points}</navMap></ncx>"
        marks = 'media-type="application/x-dtbncx+xml"', ""
    package = f"""<package xmlns="http://www.idpf.org/2007/opf" version="{version}.0">
      <metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
        <dc:title>{TITLE.replace("&", "&amp;")}</dc:title><dc:creator>{AUTHOR}</dc:creator>
        {'<meta name="cover" content="picture"/>' * (version == 2)}
      </metadata>
      <manifest>
        <item id="toc" href="contents" {marks[0]}/>
        <item id="picture" href="front.jpg" media-type="image/jpeg" {marks[1]}/>
        <item id="rest" href="text/a.xhtml" media-type="application/xhtml+xml"/>
        <item id="first" href="text/z%20one.xhtml" media-type="application/xhtml+xml"/>
      </manifest>
      <spine toc="toc">
        <itemref idref="first"/><itemref idref="rest"/>
        {'<itemref idref="toc" linear="no"/>' * (version == 3)}
      </spine>
    </package>"""
    files = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b/book.opf"/>'
        "</rootfiles></container>",
        "b/book.opf": package,
        "b/contents": contents,
        "b/front.jpg": make_cover(),
        "b/text/a.xhtml": make_page(BODIES[1] + BODIES[2]),
        "b/text/z one.xhtml": make_page(BODIES[0]),
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (files | changes).items():
            if data is not None:
                archive.writestr(name, data, zipfile.ZIP_STORED if name == "mimetype" else None)
    return path


def make_plain_epub(path, bodies, targets=None, metadata="", manifest="", files=None, head=""):
    """One page for each of `bodies`. `targets` are those of the contents: by default, the pages."""
    names = [f"p{number}.xhtml" for number in range(len(bodies))]
    links = "".join(f'<li><a href="{to}">{to}</a></li>' for to in targets or names)
    items = "".join(f'<item id="{name}" href="{name}"/>' for name in names)
    spine = "".join(f'<itemref idref="{name}"/>' for name in names)
    all_files = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="a.opf"/></container>',
        "a.opf": f"<package><metadata>{metadata}</metadata><manifest>{items}{manifest}"
        f'<item id="n" href="nav.xhtml" properties="nav"/></manifest><spine>{spine}</spine>'
        "</package>",
        "nav.xhtml": make_page(f"<nav><ol>{links}</ol></nav>"),
        **{name: make_page(body, head) for name, body in zip(names, bodies, strict=True)},
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (all_files | (files or {})).items():
            archive.writestr(name, data)
    return path
