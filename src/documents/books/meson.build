core_sources += files('book.c', 'draft.c', 'plain.c', 'unsupported.c')
if xml_dep.found()
  core_sources += files('html.c', 'xml.c')
  if archive_dep.found()
    core_sources += files('epub.c')
  endif
endif
