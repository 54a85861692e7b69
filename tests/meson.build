# The C tests. Those in Python, which drive the plugin and compare it with the
# reference runtimes, are run by `./dev test`.

foreach name : ['batch', 'chunks', 'device', 'fold', 'shape-cache', 'text']
  test(name,
    executable('test-' + name, 'unit' / name + '.c', dependencies : cltts_core_dep),
    protocol : 'tap', timeout : 120)
endforeach

check_kernels = executable('check-kernels', 'kernels/check.c', 'kernels/rig.c', 'kernels/twins.c',
  'kernels/twins-transformer.c',
  dependencies : cltts_opencl_dep)
test('kernels', check_kernels, protocol : 'tap', timeout : 600)
benchmark('kernels', check_kernels, args : ['-m', 'perf'], protocol : 'tap', timeout : 600)

foreach name : ['piper-probe', 'voxcpm-probe']
  executable(name, 'models' / name + '.c', dependencies : cltts_core_dep)
endforeach
