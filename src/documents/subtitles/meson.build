core_sources += files(
  'ass.c',
  'cues.c',
  'subtitles.c',
  'syntax.c',
  'timed-blocks.c',
)
