subdir('plugin')

tool_sources = files(
  'tools/cltts.c',
  'tools/devices.c',
  'tools/hub.c',
  'tools/pull.c',
)

executable('cltts', tool_sources,
  implicit_include_directories : false,
  dependencies : [cltts_core_dep, soup_dep],
  install : true)
