plugin_sources = files(
  'plugin/gstcltts.c',
  'plugin/gstclttsconfig.c',
  'plugin/gstclttscontext.c',
  'plugin/gstclttsmessages.c',
  'plugin/gstclttsplayer.c',
  'plugin/gstclttsqueue.c',
  'plugin/gstclttsreader.c',
  'plugin/gstclttsresampler.c',
  'plugin/gstclttstimeline.c',
  'plugin/plugin.c',
)

tool_sources = files(
  'tools/cltts.c',
  'tools/devices.c',
  'tools/hub.c',
  'tools/pull.c',
)

plugin = shared_module('gstcltts', plugin_sources,
  implicit_include_directories : false,
  gnu_symbol_visibility : 'hidden',
  dependencies : [cltts_core_dep, gst_dep],
  install : true,
  install_dir : get_option('libdir') / 'gstreamer-1.0')

tool = executable('cltts', tool_sources,
  implicit_include_directories : false,
  dependencies : [cltts_core_dep, soup_dep],
  install : true)
