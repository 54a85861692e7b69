core_sources += files(
  'dictionary.c',
  'distribution.c',
  'generation.c',
  'graph.c',
  'input.c',
  'kokoro.c',
  'network-load.c',
  'network.c',
  'plans.c',
  'sentence.c',
  'statistics.c',
  'step.c',
  'symbols.c',
  'trim.c',
  'voices.c',
)
core_sources += gnome.compile_resources('kokoro-statistics', 'statistics.gresource.xml',
  c_name : 'cltts_kokoro', extra_args : '--manual-register')
