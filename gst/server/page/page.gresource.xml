<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/cltts/page">
    <file>index.html</file>
    <file>openapi.json</file>
    <file>page.css</file>
    <file>page.js</file>
  </gresource>
</gresources>
