<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/cltts/kokoro">
    <file>statistics.bin</file>
  </gresource>
</gresources>
