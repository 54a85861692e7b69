command_sources = files(
  'check.c',
  'clone.c',
  'cltts.c',
  'commands.c',
  'devices.c',
  'dub.c',
  'options.c',
  'pull.c',
  'remove.c',
  'run.c',
  'say.c',
  'tune.c',
  'voices.c',
)

install_data('cltts.bash', rename : 'cltts',
  install_dir : get_option('datadir') / 'bash-completion/completions')
