subdir('plugin')

tool_sources = files(
  'tools/clone.c',
  'tools/cltts.c',
  'tools/devices.c',
  'tools/hub.c',
  'tools/pull.c',
  'tools/tune.c',
)

executable('cltts', tool_sources,
  objects : plugin.extract_objects('gstclttsclip.c', 'gstclttsresampler.c'),
  implicit_include_directories : false,
  dependencies : [cltts_core_dep, gst_dep, soup_dep],
  install : true)
