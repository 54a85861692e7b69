public_inc = include_directories('include')
public_headers = files(
  'include/gst/cltts/book.h',
  'include/gst/cltts/cltts.h',
  'include/gst/cltts/download.h',
  'include/gst/cltts/dub.h',
  'include/gst/cltts/error.h',
  'include/gst/cltts/hold.h',
  'include/gst/cltts/job.h',
  'include/gst/cltts/sentence.h',
  'include/gst/cltts/session.h',
  'include/gst/cltts/settings.h',
  'include/gst/cltts/voices.h',
)
library_sources = files(
  'audio-formats.c',
  'error.c',
  'hold.c',
  'jobs/book-voices.c',
  'jobs/audio-output.c',
  'jobs/audio-writer.c',
  'jobs/acx.c',
  'jobs/book-job.c',
  'jobs/delivery.c',
  'jobs/captions.c',
  'jobs/check.c',
  'jobs/download-job.c',
  'jobs/dub-job.c',
  'jobs/dub-mixer.c',
  'jobs/subtitle-voice.c',
  'jobs/feeder.c',
  'jobs/input.c',
  'jobs/job.c',
  'modules/hub/hub.c',
  'sentence.c',
  'session.c',
  'settings.c',
  'voices.c',
  'whole-level.c',
  'jobs/outputs.c',
  'jobs/pace.c',
  'jobs/production.c',
  'modules/av/av.c',
  'modules/av/tracks.c',
  'modules/loader.c',
  'modules/pdf/pdf.c',
)
subdir('elements')
subdir('media')

library_deps = [core_deps, gst_dep, dl_dep, dependency('gio-unix-2.0'),
  dependency('gstreamer-tag-1.0')]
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
  link_args : '-Wl,--version-script=' + meson.current_source_dir() / 'symbols.map',
  link_depends : 'symbols.map',
  dependencies : library_deps,
  version : meson.project_version(),
  install : true)
gstcltts_dep = declare_dependency(link_with : gstcltts_lib,
  include_directories : public_inc,
  dependencies : [gst_dep[0], gio_dep[0]])
# The command, the server and the desktop module also use some of the library's private headers.
front_end_dep = declare_dependency(include_directories : root_inc,
  dependencies : [gstcltts_dep, library_deps])
meson.override_dependency('gstreamer-cltts-1.0', gstcltts_dep)

install_headers(public_headers, subdir : 'gstreamer-1.0/gst/cltts')
pkgconfig.generate(gstcltts_lib,
  filebase : 'gstreamer-cltts-1.0',
  name : 'GStreamer cltts library',
  description : 'Neural text-to-speech on OpenCL',
  subdirs : 'gstreamer-1.0',
  requires : ['gstreamer-1.0', 'gio-2.0'])

# The scanner runs a program that links the library, which must therefore be shared and native.
introspection = get_option('introspection').disable_auto_if(
  get_option('default_library') == 'static' or meson.is_cross_build()
  or get_option('b_sanitize') != 'none')
if find_program('g-ir-scanner', required : introspection).found()
  # Some properties and signals have GStreamer's types, which exist only after gst_init().
  gir_init = ('extern void gst_init (int *, char ***);' +
    'g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE); gst_init (NULL, NULL);')
  gir = gnome.generate_gir(gstcltts_lib,
    sources : public_headers,
    namespace : 'GstCltts',
    nsversion : '1.0',
    identifier_prefix : 'GstCltts',
    symbol_prefix : 'gst_cltts',
    header : 'gst/cltts/cltts.h',
    export_packages : 'gstreamer-cltts-1.0',
    includes : ['Gio-2.0', 'Gst-1.0'],
    dependencies : gstcltts_dep,
    extra_args : ['--quiet', '--add-init-section=' + gir_init],
    fatal_warnings : get_option('werror'),
    install : true)
endif

if get_option('api-docs')
  custom_target('api', input : gir[0], output : 'api',
    command : [find_program('gi-docgen'), 'generate', '--quiet', '--fatal-warnings',
      '--no-namespace-dir', '--config', files('api.toml'), '--output-dir', '@OUTPUT@', '@INPUT@'],
    install : true,
    install_dir : doc_dir)
endif

subdir('modules')
