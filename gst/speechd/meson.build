# speech-dispatcher looks in its own libdir and in ~/.local/libexec, but not under /usr/local.
speechd_dir = get_option('speechd-module-dir')
if speechd_dir == '' and get_option('prefix') in ['/usr', '/usr/local']
  speechd_dir = '/usr' / get_option('libdir') / 'speech-dispatcher-modules'
elif speechd_dir == ''
  speechd_dir = 'libexec/speech-dispatcher-modules'
endif

executable('sd_cltts',
  'channel.c', 'message.c', 'module.c', 'playback.c', 'preferences.c', 'symbols.c',
  'voice-list.c', '../command/elements.c', '../command/suggest.c',
  implicit_include_directories : false,
  dependencies : front_end_dep,
  install : true,
  install_rpath : library_rpath,
  install_dir : speechd_dir)
