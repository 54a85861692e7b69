project('gst-cltts', 'c',
  version : '0.3.0',
  license : 'LGPL-2.1-or-later',
  meson_version : '>= 1.0',
  default_options : ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
gnome = import('gnome')
pkgconfig = import('pkgconfig')

gst_version = '>= 1.22'
gio_dep = [dependency('gio-2.0', version : '>= 2.74'), dependency('gmodule-no-export-2.0')]
opencl_dep = dependency('OpenCL')
clblast_dep = dependency('clblast')
json_dep = dependency('json-glib-1.0', version : '>= 1.6')
espeak_dep = dependency('espeak-ng', required : get_option('espeak'))
icu_dep = [dependency('icu-i18n', version : '>= 70'), dependency('icu-uc')]
# MeCab has no pkg-config file.
mecab_dep = cc.find_library('mecab', has_headers : 'mecab.h', required : get_option('japanese'))
opencc_dep = dependency('opencc', required : get_option('mandarin'))
ebur128_dep = dependency('libebur128', version : '>= 1.2', required : get_option('ebur128'))
archive_dep = dependency('libarchive', version : '>= 3.3', required : get_option('libarchive'))
xml_dep = dependency('libxml-2.0', version : '>= 2.9', required : get_option('libxml2'))
md4c_dep = dependency('md4c-html', version : '>= 0.4.8', required : get_option('md4c'))
avformat_dep = dependency('libavformat', version : '>= 59.27', required : get_option('libav'))
poppler_dep = dependency('poppler-glib', version : '>= 0.82', required : get_option('poppler'),
  include_type : 'system')
soup_dep = dependency('libsoup-3.0', version : '>= 3.2')
gst_dep = [
  dependency('gstreamer-1.0', version : gst_version),
  dependency('gstreamer-app-1.0', version : gst_version),
  dependency('gstreamer-audio-1.0', version : gst_version),
  dependency('gstreamer-base-1.0', version : gst_version),
  dependency('gstreamer-pbutils-1.0', version : gst_version),
]
dl_dep = dependency('dl')
math_dep = cc.find_library('m', required : false)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCL_TARGET_OPENCL_VERSION=120',
  '-DPACKAGE="@0@"'.format(meson.project_name()),
  '-DCLTTS_ORIGIN="@0@"'.format(get_option('package-origin')),
  '-DCLTTS_VERSION="@0@"'.format(meson.project_version()),
  # espeak-ng is GPL, and so is a plugin that links it.
  '-DCLTTS_LICENSE="@0@"'.format(espeak_dep.found() ? 'GPL' : 'LGPL'),
  espeak_dep.found() ? ['-DCLTTS_HAVE_ESPEAK'] : [],
  mecab_dep.found() ? ['-DCLTTS_HAVE_MECAB'] : [],
  opencc_dep.found() ? ['-DCLTTS_HAVE_OPENCC'] : [],
  ebur128_dep.found() ? ['-DCLTTS_HAVE_EBUR128'] : [],
  archive_dep.found() ? ['-DCLTTS_HAVE_LIBARCHIVE'] : [],
  md4c_dep.found() ? ['-DCLTTS_HAVE_MD4C'] : [],
  xml_dep.found() ? ['-DCLTTS_HAVE_LIBXML2'] : [],
  # Callbacks have fixed signatures, and option structs leave fields at zero.
  cc.get_supported_arguments('-Wno-unused-parameter', '-Wno-missing-field-initializers',
    '-fno-semantic-interposition', '-Wmissing-prototypes', '-Wshadow', '-Wvla'),
  language : 'c')

root_inc = include_directories('.')
doc_dir = get_option('datadir') / 'doc' / meson.project_name()

subdir('opencl')
subdir('src')
subdir('gst')

# The manual keeps the layout of the source, so that its links hold.
install_man('docs/cltts.1')
install_data('README.md', 'LICENSE', install_dir : doc_dir)
install_subdir('docs', install_dir : doc_dir)
install_subdir('gst/examples', install_dir : doc_dir / 'gst')

if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
  subdir('tests')
endif
