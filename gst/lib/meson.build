public_inc = include_directories('include')
public_headers = files(
  'include/gst/cltts/cltts.h',
  'include/gst/cltts/download.h',
  'include/gst/cltts/error.h',
  'include/gst/cltts/hold.h',
  'include/gst/cltts/job.h',
  'include/gst/cltts/sentence.h',
  'include/gst/cltts/session.h',
  'include/gst/cltts/settings.h',
  'include/gst/cltts/voices.h',
)
library_sources = files(
  'error.c',
  'hold.c',
  'jobs/download-job.c',
  'jobs/job.c',
  'modules/hub/hub.c',
  'sentence.c',
  'session.c',
  'settings.c',
  'voices.c',
  'jobs/outputs.c',
  'modules/av/av.c',
  'modules/loader.c',
)
subdir('elements')

library_deps = [core_deps, gst_dep, dl_dep, dependency('gio-unix-2.0')]
parts_lib = static_library('cltts-parts', library_sources,
  c_args : '-DCLTTS_MODULE_DIR="@0@"'.format(get_option('prefix') / module_dir),
  include_directories : [root_inc, public_inc],
  implicit_include_directories : false,
  dependencies : library_deps)
# The unit tests link the parts themselves, and so reach what the library does not export.
cltts_parts_dep = declare_dependency(link_with : parts_lib,
  include_directories : public_inc,
  dependencies : [cltts_core_dep, library_deps])

gstcltts_lib = library('gstcltts-1.0',
  link_whole : [parts_lib, core_lib, opencl_lib],
  dependencies : library_deps,
  version : meson.project_version(),
  install : true)
gstcltts_dep = declare_dependency(link_with : gstcltts_lib,
  include_directories : public_inc,
  dependencies : [gst_dep[0], gio_dep[0]])
# The command, the server and the desktop module also use some of the library's private headers.
front_end_dep = declare_dependency(include_directories : root_inc,
  dependencies : [gstcltts_dep, library_deps])

subdir('modules')
