core_sources += files(
  'distribution.c',
  'families.c',
  'host-matrix.c',
  'store-folder.c',
  'voice-file.c',
)
