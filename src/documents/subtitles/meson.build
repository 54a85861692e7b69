core_sources += files(
  'ass.c',
  'cues.c',
  'subtitles.c',
  'timed-blocks.c',
)
