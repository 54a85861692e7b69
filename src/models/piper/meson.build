core_sources += files(
  'config.c',
  'distribution.c',
  'network-load.c',
  'network.c',
  'phonemes.c',
  'piper.c',
  'step.c',
)
