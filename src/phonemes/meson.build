core_sources += files(
  'espeak.c',
  'imports.c',
  'transcript.c',
)
