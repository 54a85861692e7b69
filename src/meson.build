core_sources = []
subdir('audio')
signatures_source = files('documents/signatures.c')
core_sources += files('documents/file-kinds.c') + signatures_source
subdir('documents/books')
subdir('documents/subtitles')
subdir('engine')
subdir('formats')
subdir('models')
subdir('models/kokoro')
subdir('models/piper')
subdir('models/voxcpm')
subdir('phonemes')
subdir('text')
subdir('voices')

# libarchive needs zlib too.
zlib_dep = archive_dep.found() ? dependency('zlib') : []
core_deps = [opencl_deps, json_dep, espeak_dep, icu_dep, mecab_dep, opencc_dep,
  ebur128_dep, xml_dep, archive_dep, zlib_dep, md4c_dep]
core_lib = static_library('cltts-core', core_sources,
  include_directories : root_inc,
  implicit_include_directories : false,
  dependencies : core_deps)
cltts_core_dep = declare_dependency(link_with : core_lib,
  dependencies : [cltts_opencl_dep, core_deps])
