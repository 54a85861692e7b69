core_sources += files(
  'ducker.c',
  'leveller.c',
  'limiter.c',
  'master.c',
  'meter.c',
)
