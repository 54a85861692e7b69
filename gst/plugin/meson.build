plugin_sources = files(
  'gstcltts.c',
  'gstclttsclip.c',
  'gstclttsconfig.c',
  'gstclttscontext.c',
  'gstclttslevel.c',
  'gstclttsmessages.c',
  'gstclttsplayer.c',
  'gstclttsqueue.c',
  'gstclttsreader.c',
  'gstclttsresampler.c',
  'gstclttstimeline.c',
  'plugin.c',
)

plugin = shared_module('gstcltts', plugin_sources,
  implicit_include_directories : false,
  gnu_symbol_visibility : 'hidden',
  dependencies : [cltts_core_dep, gst_dep],
  install : true,
  install_dir : get_option('libdir') / 'gstreamer-1.0')
