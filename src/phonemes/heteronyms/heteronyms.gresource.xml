<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/cltts/heteronyms">
    <file>forms.tsv</file>
    <file>weights.bin</file>
  </gresource>
</gresources>
