/* Writes the programs that a model builds on a kind of GPU to a folder, for the vendors' compilers.
 *
 *   list-programs FOLDER DEVICE WEIGHTS MODEL
 *
 * Each file is a program's source, after a comment that holds its options. The model is loaded on
 * a driver that does nothing, so no GPU is needed, and no memory for the weights. */
#include "src/voices/store.h"

#define GIB ((guint64) 1 << 30)
#define GPU_SLOTS 64
/* The outcome of a self-test; those cannot pass where nothing is computed. */
#define PASSED 1

static const ClttsDeviceInfo gpus[] = {
  { .name = "H100",
      .compute_capability = 90,
      .compute_units = 132,
      .max_group_size = 1024,
      .local_memory = 49152,
      .memory = 80 * GIB },
  { .name = "GTX 1660",
      .compute_capability = 75,
      .compute_units = 22,
      .max_group_size = 1024,
      .local_memory = 49152,
      .memory = 80 * GIB },
  { .name = "Radeon 680M",
      .shares_host_memory = TRUE,
      .compute_units = 6,
      .max_group_size = 256,
      .local_memory = 65536,
      .memory = 80 * GIB },
  { .name = "Iris Xe",
      .shares_host_memory = TRUE,
      .has_few_registers = TRUE,
      .compute_units = 96,
      .max_group_size = 512,
      .local_memory = 65536,
      .memory = 80 * GIB },
};

static const gchar *folder;
static gchar any_object;

static gpointer
create (cl_int *status)
{
  *status = CL_SUCCESS;
  return &any_object;
}

cl_program
clCreateProgramWithSource (cl_context context, cl_uint count, const char **strings,
    const size_t *lengths, cl_int *errcode_ret)
{
  *errcode_ret = CL_SUCCESS;
  return (cl_program) g_strdup (strings[0]);
}

cl_int
clBuildProgram (cl_program program, cl_uint num_devices, const cl_device_id *device_list,
    const char *options, void (*pfn_notify) (cl_program, void *), void *user_data)
{
  g_autofree gchar *text = g_strdup_printf ("// %s\n%s", options, (const gchar *) program);
  g_autofree gchar *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA1, text, -1);
  g_autofree gchar *path = g_strdup_printf ("%s/%s.cl", folder, digest);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return CL_SUCCESS;
}

cl_int
clGetKernelWorkGroupInfo (cl_kernel kernel, cl_device_id device,
    cl_kernel_work_group_info param_name, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
{
  *(size_t *) param_value = G_MAXINT;
  return CL_SUCCESS;
}

/* clang-format off */
cl_context clCreateContext (const cl_context_properties *properties, cl_uint num_devices,
    const cl_device_id *devices, void (*pfn_notify) (const char *, const void *, size_t, void *),
    void *user_data, cl_int *errcode_ret) { return create (errcode_ret); }
cl_command_queue clCreateCommandQueue (cl_context context, cl_device_id device,
    cl_command_queue_properties properties, cl_int *errcode_ret) { return create (errcode_ret); }
cl_mem clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
    cl_int *errcode_ret) { return create (errcode_ret); }
cl_kernel clCreateKernel (cl_program program, const char *kernel_name, cl_int *errcode_ret)
  { return create (errcode_ret); }
cl_int clSetKernelArg (cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
  { return CL_SUCCESS; }
cl_int clEnqueueWriteBuffer (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
    size_t offset, size_t size, const void *ptr, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event) { return CL_SUCCESS; }
cl_int clEnqueueFillBuffer (cl_command_queue command_queue, cl_mem buffer, const void *pattern,
    size_t pattern_size, size_t offset, size_t size, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event) { return CL_SUCCESS; }
cl_int clEnqueueNDRangeKernel (cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
    const size_t *global_work_offset, const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
  { return CL_SUCCESS; }
cl_int clEnqueueMarkerWithWaitList (cl_command_queue command_queue, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event) { return CL_INVALID_OPERATION; }
cl_int clFinish (cl_command_queue command_queue) { return CL_SUCCESS; }
cl_int clReleaseKernel (cl_kernel kernel) { return CL_SUCCESS; }
cl_int clReleaseMemObject (cl_mem memobj) { return CL_SUCCESS; }
/* clang-format on */

static ClttsDevice *
open_device (const gchar *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (gpus); i++) {
    ClttsDeviceInfo info = gpus[i];
    ClttsDevice *device;

    if (!g_str_equal (info.name, name))
      continue;
    info.is_gpu = info.has_fma = TRUE;
    info.max_buffer = info.memory / 4;
    device = cltts_device_new (&info, CLTTS_KERNELS_GPU, NULL);
    device->tensor_cores = device->blast = PASSED;
    return device;
  }
  g_error ("there is no device %s", name);
}

int
main (int argc, char **argv)
{
  static const gchar *const precisions[] = { "auto", "f32", "q8" };
  g_autoptr (GError) error = NULL;
  ClttsModelSpec spec = { 0 };
  ClttsModel *model;

  g_assert_cmpint (argc, ==, 5);
  folder = argv[1];
  while (!g_str_equal (argv[3], precisions[spec.precision]))
    g_assert_cmpuint (++spec.precision, <, G_N_ELEMENTS (precisions));
  spec.path = cltts_store_resolve (argv[4], &spec.family, &error);
  model = spec.path ? cltts_model_open (&spec, &error) : NULL;
  if (model)
    model->family->load (model, cltts_weights_new (open_device (argv[2]), NULL), GPU_SLOTS, &error);
  g_assert_no_error (error);
  /* Nothing is freed, since the driver above has no calls for that. */
  return 0;
}
