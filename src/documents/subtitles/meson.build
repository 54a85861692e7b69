core_sources += files(
  'ass.c',
  'cues.c',
  'sentences.c',
  'subtitles.c',
  'syntax.c',
  'timed-blocks.c',
)
