"""What the shared library promises."""

import re
from xml.etree import ElementTree

from introspected import GstCltts
from support import BUILD, command


def test_public_symbols_are_those_of_the_headers():
    gir = (BUILD / "gst/lib/GstCltts-1.0.gir").read_text()
    declared = set(re.findall(r'(?:c:identifier|glib:get-type)="(gst_cltts_\w+)"', gir))
    symbols = command("nm", "-D", "--defined-only", BUILD / "gst/lib/libgstcltts-1.0.so").stdout
    assert set(re.findall(r"(\w+)@@GST_CLTTS_1\.0", symbols.decode())) == declared != set()


def test_introspection_has_every_setting():
    names = {"": "http://www.gtk.org/introspection/core/1.0"}
    gir = ElementTree.parse(BUILD / "gst/lib/GstCltts-1.0.gir")
    listed = {
        node.get("name") for node in gir.findall(".//class[@name='Settings']/property", names)
    }
    assert listed == {spec.name for spec in GstCltts.Settings.list_properties()}
