if avformat_dep.found()
  shared_module('cltts-av',
    'av/demuxer.c',
    'av/film-copy.c',
    'av/film.c',
    'av/libav.c',
    'av/module.c',
    'av/id3-contents.c',
    'av/remux.c',
    'av/side-data.c',
    'av/sound-format.c',
    'av/sound.c',
    'av/subtitle-track.c',
    include_directories : root_inc,
    implicit_include_directories : false,
    gnu_symbol_visibility : 'hidden',
    dependencies : [avformat_dep, dependency('libavcodec'), dependency('libavutil'), gio_dep, gst_dep,
      meson.get_compiler('c').find_library('m', required : false)],
    install : true,
    install_dir : module_dir)
endif

if poppler_dep.found()
  shared_module('cltts-pdf', 'pdf/module.c',
    include_directories : root_inc,
    implicit_include_directories : false,
    gnu_symbol_visibility : 'hidden',
    dependencies : [poppler_dep, gio_dep],
    install : true,
    install_dir : module_dir)
endif

shared_module('cltts-hub', 'hub/hub-client.c', 'hub/module.c', 'hub/proxies.c',
  include_directories : root_inc,
  implicit_include_directories : false,
  gnu_symbol_visibility : 'hidden',
  dependencies : [soup_dep, cltts_core_dep.partial_dependency(compile_args : true)],
  install : true,
  install_dir : module_dir)
