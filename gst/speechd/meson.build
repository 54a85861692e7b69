# An AddModule line finds a module only in speech-dispatcher's own folder, which differs between
# distributions and is never under /usr/local, or in ~/.local/libexec.
speechd_dir = get_option('speechd-module-dir')
if speechd_dir == '' and get_option('prefix') in ['/usr', '/usr/local']
  speechd_dir = '/usr/lib/speech-dispatcher-modules'
  foreach parent : [get_option('libdir'), 'lib/speech-dispatcher', 'lib', 'libexec']
    if import('fs').exists('/usr' / parent / 'speech-dispatcher-modules/sd_dummy')
      speechd_dir = '/usr' / parent / 'speech-dispatcher-modules'
    endif
  endforeach
elif speechd_dir == ''
  speechd_dir = 'libexec/speech-dispatcher-modules'
endif

desktop_module = executable('sd_cltts',
  'channel.c', 'message.c', 'module.c', 'playback.c', 'preferences.c', 'symbols.c',
  'voice-list.c',
  implicit_include_directories : false,
  dependencies : front_end_dep,
  install : true,
  install_rpath : library_rpath,
  install_dir : speechd_dir)
