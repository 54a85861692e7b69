# The Python tests drive the plugin and the command, and compare them with the reference runtimes.
# They cannot load a sanitized plugin. `--test-args` names some of their files.
if get_option('b_sanitize') == 'none'
  paths = environment({'CLTTS_BUILD' : meson.project_build_root(), 'MALLOC_PERTURB_' : '0'})
  foreach variable, folder : {'PATH' : 'gst', 'GST_PLUGIN_PATH' : 'gst/plugin',
      'LD_LIBRARY_PATH' : 'gst/lib', 'GI_TYPELIB_PATH' : 'gst/lib',
      'PKG_CONFIG_PATH' : 'meson-uninstalled'}
    paths.prepend(variable, meson.project_build_root() / folder)
  endforeach
  test('python', find_program('run-python'),
    env : paths, suite : 'python', is_parallel : false, priority : -1, timeout : 0)
endif

# A fixed seed, so that a run can be repeated.
seed = ['--seed', 'R02S0123456789abcdef0123456789abcdef']

foreach name : ['batch', 'chunks', 'device', 'embedded', 'file', 'fold', 'overload', 'reading',
    'shape-cache', 'text', 'tuning', 'utterance']
  test(name,
    executable('test-' + name, 'unit' / name + '.c', dependencies : cltts_core_dep),
    args : seed, env : {'G_TEST_SRCDIR' : meson.current_source_dir()},
    protocol : 'tap', timeout : 120)
endforeach

# The parts of the element, with no model. They need none of GStreamer's plugins.
foreach name : ['audio', 'inbox', 'player']
  test(name,
    executable('test-' + name, 'unit' / name + '.c', dependencies : cltts_parts_dep),
    env : {'GST_REGISTRY_DISABLE' : 'yes'}, protocol : 'tap', timeout : 120)
endforeach

test('harness',
  executable('test-harness', 'pipeline/harness.c',
    dependencies : dependency('gstreamer-check-1.0')),
  depends : plugin,
  env : {
    'G_TEST_SRCDIR' : meson.current_source_dir(),
    'GST_PLUGIN_PATH' : meson.project_build_root() / 'gst/plugin',
    'GST_PLUGIN_SYSTEM_PATH' : '',
    'GST_REGISTRY' : meson.current_build_dir() / 'registry.bin',
    'GST_REGISTRY_FORK' : 'no',
  },
  protocol : 'tap', timeout : 300)

# `--test-args '-m slow'` makes these long.
driver = shared_library('driver', 'trust/driver.c',
  include_directories : root_inc, dependencies : [gio_dep, opencl_dep, dl_dep])
annotations = get_option('b_sanitize') == 'thread' ? ['trust/tsan.c'] : []
nvml = shared_library('nvidia-ml', 'trust/nvml.c', soversion : 1, include_directories : root_inc)
mock_gpu = shared_library('mock-gpu', 'trust/mock-gpu.c',
  include_directories : root_inc, link_with : nvml, dependencies : [gio_dep, opencl_dep, dl_dep])
foreach name : ['faults', 'churn', 'soak', 'gpus']
  test(name,
    executable('test-' + name, 'trust' / name + '.c', 'trust/talker.c', annotations,
      c_args : '-DPLUGIN="@0@"'.format(plugin.full_path()),
      include_directories : root_inc, export_dynamic : true,
      link_with : name == 'gpus' ? [mock_gpu, driver] : driver,
      dependencies : [gst_dep, math_dep, dl_dep, opencl_dep.partial_dependency(compile_args : true)]),
    args : seed, depends : plugin, suite : [name, 'driver'],
    env : {
      'G_SLICE' : 'always-malloc',
      'G_TEST_SRCDIR' : meson.current_source_dir(),
      'GST_PLUGIN_PATH' : '',
      'GST_REGISTRY' : meson.current_build_dir() / 'system-registry.bin',
    },
    protocol : 'tap', timeout : 3600)
endforeach

targets = declare_dependency(
  sources : ['fuzz/documents.c', 'fuzz/targets.c', '../gst/server/core/error.c',
    '../gst/server/net/members.c', '../gst/server/wyoming/wyoming-event.c'],
  compile_args : '-DTEST_DATA="@0@"'.format(meson.current_source_dir() / 'data'),
  dependencies : [cltts_core_dep, soup_dep])
test('mutations', executable('test-mutations', 'fuzz/mutations.c', dependencies : targets),
  args : seed, protocol : 'tap', timeout : 300, suite : 'readers')
executable('fuzzer', 'fuzz/fuzzer.c', dependencies : targets, link_args : '-fsanitize=fuzzer',
  build_by_default : get_option('fuzzer'))

check_kernels = executable('check-kernels', 'kernels/check.c', 'kernels/check-transformer.c',
  'kernels/check-integers.c', 'kernels/check-whole.c', 'kernels/rig.c', 'kernels/simulator.c',
  'kernels/variants.c',
  dependencies : [cltts_opencl_dep, dl_dep])
test('kernels', check_kernels, protocol : 'tap', timeout : 900, suite : 'driver')
benchmark('kernels', check_kernels, args : ['-m', 'perf'], protocol : 'tap', timeout : 600)

executable('unpaced-module', 'bench/fast-clock.c',
  objects : desktop_module.extract_all_objects(recursive : false), dependencies : front_end_dep)

executable('list-programs', 'gpu/list-programs.c', dependencies : cltts_core_dep)

foreach name : ['kokoro-probe', 'piper-probe', 'voxcpm-probe']
  executable(name, 'models' / name + '.c', dependencies : cltts_core_dep)
endforeach
# The tests build it as a project of its own. It is here so that the linter knows its flags.
executable('application', 'install/application/application.c', dependencies : gstcltts_dep,
  build_by_default : false)
executable('text-probe', 'reference/text-probe.c', dependencies : cltts_core_dep)
executable('heteronym-probe', 'heteronyms/probe.c', dependencies : cltts_core_dep)
