core_sources += files(
  'book.c',
  'cast.c',
  'chapters.c',
  'draft.c',
  'finish.c',
  'gutenberg.c',
  'languages.c',
  'pdf-layout.c',
  'pdf.c',
  'plain.c',
  'quotations.c',
  'unsupported.c',
)
if xml_dep.found()
  core_sources += files('css.c', 'html-roles.c', 'html.c', 'mathml.c', 'unclosed.c', 'xml.c')
  if archive_dep.found()
    core_sources += files(
      'docx-languages.c', 'docx-styles.c', 'docx.c', 'epub-package.c', 'epub.c', 'zip.c')
    core_sources += files(
      'epub-upgrade.c', 'read-along.c', 'sentence-spans.c', 'xml-edit.c', 'zip-writer.c')
  endif
  if md4c_dep.found()
    core_sources += files('markdown.c')
  endif
endif
