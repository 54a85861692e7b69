command_sources = files(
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
