# The C tests. Those in Python, which drive the plugin and compare it with the
# reference runtimes, are run by `./dev test`.

foreach name : ['batch', 'chunks', 'device', 'fold', 'reading', 'shape-cache', 'text']
  test(name,
    executable('test-' + name, 'unit' / name + '.c', dependencies : cltts_core_dep),
    env : {'G_TEST_SRCDIR' : meson.current_source_dir()}, protocol : 'tap', timeout : 120)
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

check_kernels = executable('check-kernels', 'kernels/check.c', 'kernels/check-transformer.c',
  'kernels/rig.c', 'kernels/simulator.c',
  'kernels/twins.c', 'kernels/twins-transformer.c', 'kernels/variants.c',
  dependencies : [cltts_opencl_dep, dependency('dl')])
test('kernels', check_kernels, protocol : 'tap', timeout : 900)
benchmark('kernels', check_kernels, args : ['-m', 'perf'], protocol : 'tap', timeout : 600)

foreach name : ['piper-probe', 'voxcpm-probe']
  executable(name, 'models' / name + '.c', dependencies : cltts_core_dep)
endforeach
