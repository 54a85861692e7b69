core_sources += files(
  'arpabet.c',
  'espeak.c',
  'imports.c',
  'phones.c',
  'stress-marks.c',
  'transcript.c',
)

core_sources += files(
  'heteronyms/feature-table.c',
  'heteronyms/heteronyms.c',
  'heteronyms/tagger.c',
)
core_sources += gnome.compile_resources('heteronyms-resources',
  'heteronyms/heteronyms.gresource.xml',
  source_dir : 'heteronyms',
  c_name : 'cltts_heteronyms', extra_args : '--manual-register')

core_sources += files(
  'cjk/counters.c',
  'cjk/japanese.c',
  'cjk/kana.c',
  'cjk/mandarin-dictionary.c',
  'cjk/mandarin.c',
  'cjk/numbers.c',
  'cjk/pinyin.c',
  'cjk/reader.c',
)
