command_sources += files(
  'core/choice.c',
  'core/devices.c',
  'core/error.c',
  'core/metrics.c',
  'core/models.c',
  'core/record.c',
  'core/synthesis.c',
  'core/timing.c',
  'elevenlabs/elevenlabs-alignment.c',
  'elevenlabs/elevenlabs-options.c',
  'elevenlabs/elevenlabs-socket.c',
  'elevenlabs/elevenlabs.c',
  'net/access.c',
  'net/client-stream.c',
  'net/client.c',
  'net/http-request.c',
  'net/listener.c',
  'net/members.c',
  'net/speech-reply.c',
  'openai/openai.c',
  'routes.c',
  'serve.c',
  'wyoming/wyoming-event.c',
  'wyoming/wyoming.c',
)

command_sources += gnome.compile_resources('page', 'page/page.gresource.xml',
  source_dir : 'page',
  c_name : 'cltts_page')

configure_file(input : 'cltts.service.in', output : 'cltts.service',
  configuration : {'bindir' : get_option('prefix') / get_option('bindir')},
  install_dir : 'lib/systemd/system')
