plugin_dir = get_option('libdir') / 'gstreamer-1.0'
module_dir = get_option('libdir') / meson.project_name()
# Outside /usr, the system's loader would not find the library by itself.
library_rpath = get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir')

subdir('lib')
subdir('plugin')
subdir('command')
subdir('server')
subdir('speechd')

executable('cltts', command_sources,
  implicit_include_directories : false,
  dependencies : [front_end_dep, soup_dep],
  install : true,
  install_rpath : library_rpath)

executable('highlight', 'examples/highlight.c', dependencies : gst_dep[0])
