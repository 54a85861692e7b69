core_sources += files(
  'dictionary.c',
  'distribution.c',
  'generation.c',
  'graph.c',
  'input.c',
  'kokoro.c',
  'network-load.c',
  'network.c',
  'step.c',
  'symbols.c',
  'trim.c',
  'voices.c',
)
