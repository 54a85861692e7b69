# An application of the library. The tests build it against an installed library, and with the
# project as a static subproject.
project('application', 'c', default_options : ['warning_level=2', 'werror=true'])

executable('application', 'application.c',
  c_args : get_option('default_library') == 'static' ? '-DHAS_STATIC_PLUGIN' : [],
  dependencies : [
    dependency('gstreamer-cltts-1.0', fallback : 'gst-cltts'),
    get_option('default_library') == 'static' ? dependency('gstcltts') : [],
  ])
