# A static build is registered with GST_PLUGIN_STATIC_REGISTER (cltts).
plugin = library('gstcltts', 'plugin.c',
  dependencies : gstcltts_dep,
  install : true,
  install_dir : plugin_dir,
  install_rpath : library_rpath)

if get_option('default_library') != 'shared'
  pkgconfig.generate(plugin, install_dir : plugin_dir / 'pkgconfig')
endif
meson.override_dependency('gstcltts',
  declare_dependency(link_with : plugin, dependencies : gstcltts_dep))
