core_sources = files(
  'error.c',
  'engine/batch.c',
  'engine/chunks.c',
  'engine/engine.c',
  'engine/request.c',
  'engine/settings.c',
  'engine/stepper.c',
  'engine/utterance.c',
  'formats/file.c',
  'formats/json.c',
  'formats/onnx.c',
  'models/store.c',
  'text/breaks.c',
  'text/decoder.c',
  'text/splitter.c',
  'text/text.c',
  'models/piper/config.c',
  'models/piper/espeak.c',
  'models/piper/network-load.c',
  'models/piper/network.c',
  'models/piper/phonemes.c',
  'models/piper/piper.c',
)

core_deps = [cltts_opencl_dep, json_dep, espeak_dep]
cltts_core_dep = declare_dependency(
  link_with : static_library('cltts-core', core_sources,
    implicit_include_directories : false,
    gnu_symbol_visibility : 'hidden',
    dependencies : core_deps),
  dependencies : core_deps)
