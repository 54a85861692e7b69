opencl_sources = files(
  'array.c',
  'binary-cache.c',
  'buffer.c',
  'counters.c',
  'device.c',
  'discovery.c',
  'error.c',
  'exit-guard.c',
  'feed.c',
  'plan-layout.c',
  'plan-profile.c',
  'plan-run.c',
  'plan.c',
  'programs.c',
  'scratch.c',
  'shape-cache.c',
  'weights.c',
  'worker.c',
  'ops/conv-pack.c',
  'ops/conv.c',
  'ops/norm.c',
  'ops/pointwise.c',
  'ops/relative-attention.c',
)

kernel_sources = gnome.compile_resources('kernel-sources', 'kernels/kernels.gresource.xml',
  source_dir : 'kernels',
  c_name : 'cltts_kernels')

opencl_deps = [gio_dep, opencl_dep, math_dep]
cltts_opencl_dep = declare_dependency(
  link_with : static_library('cltts-opencl', opencl_sources, kernel_sources,
    include_directories : root_inc,
    implicit_include_directories : false,
    gnu_symbol_visibility : 'hidden',
    dependencies : opencl_deps),
  include_directories : root_inc,
  dependencies : opencl_deps)
