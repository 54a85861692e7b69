"""Generates documents whose right reading is known, for the property test of the book readers.

Every word is unique, so a word that is lost, repeated, joined to its neighbour or moved shows.
A generator returns the document's source, and records what a listener should hear.
"""

import html
import itertools
import random

SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
# Text that looks like markup, and the words in it that must be heard.
MARKUP_AS_TEXT = {
    "<script>": "script",
    "</script>": "script",
    "<style>": "style",
    "<think>": "think",
    "</think>": "think",
    "<nav>": "nav",
    "<table>": "table",
    "<br>": "br",
    "<!--": "",
    "-->": "",
    "&amp;": "amp",
}
CSS = """/* p { display: none } */ .line { display: block } p > .gone, #none .x { display: none }
@media print { .screen { display: none } } .shown { display: none } span.shown { display: inline }
.cap { float: left; display: block } .tip:hover { display: none }"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.unused = (f"ka{''.join(s)}" for s in itertools.product(SYLLABLES, repeat=2))
        self.heard, self.notes = [], []

    def words(self, most=3, into=None):
        words = list(itertools.islice(self.unused, self.random.randint(1, most)))
        (self.heard if into is None else into).extend(words)
        return " ".join(words)

    def unheard(self):
        return self.words(into=[])

    def markup_as_text(self, choices=tuple(MARKUP_AS_TEXT)):
        text = self.random.choice(choices)
        self.heard += MARKUP_AS_TEXT[text].split()
        return text

    def item(self, number):
        self.heard.append(str(number))
        return self.words()

    def one_of(self, *makers):
        return self.random.choice(makers)()

    def several(self, maker, joint, most=3):
        return joint.join(maker() for _ in range(self.random.randint(1, most)))

    def end_chapter(self):
        self.heard += self.notes
        self.notes = []

    def html_phrase(self):
        w, classes = self.words, ["reference internal", "pagebreak", "pagenum", "screen", "tip"]
        return self.one_of(
            w,
            lambda: f"<em>{w()} <b>{w()}</b></em>",
            lambda: f'<a class="{self.random.choice(classes)}" href="#x">{w(1)}</a>',
            lambda: f'<span class="shown">{w()}</span>',
            lambda: f"<code>{html.escape(self.markup_as_text())}</code>",
            lambda: f'{w()}<sup><a href="#n">3</a></sup>',
            lambda: '<span epub:type="pagebreak">xiv</span>',
            lambda: f'<span hidden="hidden">{self.unheard()}</span><!-- {self.unheard()} -->',
            lambda: f'<span style="visibility: hidden">{self.unheard()}</span>',
            lambda: f'{w()}<span class="sidenote">{w(into=self.notes)}</span>',
            lambda: f"<ruby>{w(1)}<rt>{self.unheard()}</rt></ruby>",
            lambda: f"{w()}<br/>{w()}",
        )

    def html_block(self):
        w = self.words

        def drop_cap(form):
            return form.format(w().capitalize()[1:])

        return self.one_of(
            *[lambda: f"<p>{w()} {self.several(self.html_phrase, ' ', 4)}.</p>"] * 5,
            lambda: f"<blockquote>{self.several(self.html_block, '', 2)}</blockquote>",
            lambda: f"<div>{w()}<div>{w()}</div>{w()}</div>",
            lambda: f'<p>{w()}<span class="gone">{self.unheard()}</span></p>',
            lambda: f'<p><span class="line">{w()}</span><span class="line">{w()}</span></p>',
            lambda: f'<ol start="4"><li>{self.item(4)}</li><li><p>{self.item(5)}</p></li></ol>',
            lambda: f"<ul><li>{w()}<ul><li>{w()}</li></ul></li></ul>",
            lambda: f"<table><tr><td>{w()}</td><td>{w()}</td></tr><tr><th>{w()}</th></tr></table>",
            lambda: f"<pre><code>{html.escape(self.markup_as_text())} {w()}\n{w()}</code></pre>",
            lambda: f'<svg><text><tspan y="1">{w()}</tspan><tspan y="9">{w()}</tspan></text></svg>',
            lambda: f'<aside role="doc-footnote"><p>{w(into=self.notes)}</p></aside>',
            lambda: f"<nav><p>{self.unheard()}</p></nav><script>{self.unheard()}</script>",
            lambda: drop_cap('<p><span class="cap">K</span>{}</p>'),
            lambda: drop_cap('<div><img alt="K"/></div><p>{}</p>'),
            lambda: self.random.choice(["<hr/>", "<p>* * *</p>", "<p>~~~</p>"]),
        )

    def html_chapter(self, make_ending=str):
        heading = f'<h2>{self.words()}<a href="#x">¶</a></h2><p>{self.words()}</p>'
        body = self.several(self.html_block, self.random.choice(["", "\n"]), 8) + make_ending()
        self.end_chapter()
        return heading + body

    def html_ending(self):
        return self.one_of(
            lambda: f"</main><footer>{self.unheard()}</footer>",
            lambda: f"<nav><p>{self.words()}</p>",
            lambda: f"<nav><div>{self.unheard()}</nav><p>{self.words()}</p>",
            lambda: f"<p>{self.words()} <!-- {self.words()}</p><p>{self.words()}</p>",
        )

    def web_page(self):
        before = f"<style>{CSS}</style><header>{self.unheard()}</header>"
        chapters = self.html_chapter() + self.html_chapter(self.html_ending)
        return f"<!DOCTYPE html><html><body>{before}<main>{chapters}"

    def markdown_phrase(self):
        w = self.words
        return self.one_of(
            w,
            lambda: f"*{w()}* **{w()}**",
            lambda: f"[{w()}](https://example.org/{self.unheard().replace(' ', '/')})",
            lambda: f"`{self.markup_as_text()}`",
            lambda: html.escape(self.markup_as_text()),
            lambda: f"<{w(1)}>",
            lambda: f"<kbd>{w()}</kbd> <!-- {self.unheard()} -->",
            lambda: f"{w()}[^a]",
            lambda: f"{w()}\n{w()}",
        )

    def markdown_block(self):
        w = self.words
        return self.one_of(
            *[lambda: f"{w()} {self.several(self.markdown_phrase, ' ', 4)}."] * 4,
            lambda: f"> {w()}\n> {w()}",
            lambda: f"{w()}:\n\n1. {self.item(1)}\n1. {self.item(2)}\n   - {w()}",
            lambda: f"| {w()} | {w()} |\n|---|---|\n| {w()} | {w()} |",
            lambda: f"```html\n{self.markup_as_text()} {w()}\n\n# {w()}\n```",
            lambda: f"<think>\n{self.unheard()}\n\n{self.unheard()}\n</think>",
            lambda: f"[^a]: {w(into=self.notes)}",
            lambda: self.random.choice(["---", "* * *", "~~~"]),
        )

    def markdown(self):
        blocks = []
        for _ in range(2):
            self.end_chapter()
            blocks += f"# {self.words()}", self.words()
            blocks.append(self.several(self.markdown_block, "\n\n", 8))
        unclosed = self.markup_as_text(["<!--", "<think>", "<script>"])
        blocks += f"{unclosed} {self.words()}", self.words()
        self.end_chapter()
        return "\n\n".join(blocks) + "\n"

    def footnote(self):
        self.notes += "footnote", "1"
        return f"[Footnote 1: {self.words(into=self.notes)}]"

    def text_block(self):
        w, tags = self.words, [text for text in MARKUP_AS_TEXT if text != "<br>"]
        return self.one_of(
            *[lambda: f"{w()} {self.markup_as_text(tags)} {w()}\n{w()}."] * 3,
            lambda: f"{w()} _{w()}_.[12] {w()} [Pg 7]\n{w()}.",
            lambda: f"  {w()},\n  {w()};\n  {w()}.",
            lambda: f"- {w()}\n- {w()}",
            self.footnote,
            lambda: self.random.choice(["~~~", "* * *", "#"]),
        )

    def text(self):
        """One to three books of Project Gutenberg's, joined."""

        def book():
            header = f"The Project Gutenberg eBook of {self.unheard()}\n\n{self.unheard()}"
            self.heard += "chapter", "1"
            body = f"Chapter 1\n\n{self.words()}\n\n{self.several(self.text_block, chr(10) * 2, 6)}"
            self.end_chapter()
            marker = "*** {} OF THE PROJECT GUTENBERG EBOOK A ***".format
            return "\n\n".join([header, marker("START"), body, marker("END"), self.unheard()])

        return self.several(book, "\n\n")
