core_sources += files(
  'distribution.c',
  'families.c',
  'store-folder.c',
  'voice-file.c',
)
