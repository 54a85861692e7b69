# A static build is registered with GST_PLUGIN_STATIC_REGISTER (cltts), and likewise clttstypes.
plugin = library('gstcltts', 'plugin.c',
  dependencies : gstcltts_dep,
  install : true,
  install_dir : plugin_dir,
  install_rpath : library_rpath)
types_plugin = library('gstclttstypes', 'types.c', signatures_source,
  include_directories : root_inc,
  dependencies : gst_dep[0],
  gnu_symbol_visibility : 'hidden',
  install : true,
  install_dir : plugin_dir)

if get_option('default_library') != 'shared'
  pkgconfig.generate(plugin, install_dir : plugin_dir / 'pkgconfig')
  pkgconfig.generate(types_plugin, install_dir : plugin_dir / 'pkgconfig')
endif
meson.override_dependency('gstcltts',
  declare_dependency(link_with : [plugin, types_plugin], dependencies : gstcltts_dep))
