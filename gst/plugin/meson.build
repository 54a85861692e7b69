# A static build is registered with GST_PLUGIN_STATIC_REGISTER (cltts).
plugin = library('gstcltts', 'plugin.c',
  dependencies : gstcltts_dep,
  install : true,
  install_dir : plugin_dir,
  install_rpath : library_rpath)
