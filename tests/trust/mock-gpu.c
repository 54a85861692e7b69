#include "tests/trust/mock-gpu.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>

#include "opencl/base/macros.h"
#include "tests/trust/nvml.h"

#define NEXT(name) ((__typeof__ (&(name))) dlsym (RTLD_NEXT, #name))
#define MOCK_ID ((cl_device_id) (gpointer) &gpu)

/* A context, program, kernel or buffer of the mock. */
typedef struct {
  gboolean is_marked;
  gsize size;
} Object;

/* These change only while no pipeline runs. */
static MockGpu gpu;
static gboolean is_present;
static cl_device_id real_id;

static GMutex lock; /* guards all below */
static GHashTable *objects, *sources;
static MockGpuCounts counts;
static guint64 bytes;
static _Thread_local cl_event last_launch; /* since the last clFinish() */

__attribute__ ((constructor)) static void
init (void)
{
  const gchar *dropped = g_getenv ("MOCK_GPU_DROPS");

  objects = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (dropped)
    mock_gpu_set (&(MockGpu){ .marker = dropped, .drops_launches = TRUE });
}

void
mock_gpu_set (const MockGpu *new_gpu)
{
  CLTTS_LOCKED (&lock);

  is_present = new_gpu != NULL;
  gpu = new_gpu ? *new_gpu : (MockGpu){ 0 };
  counts = (MockGpuCounts){ 0 };
  g_hash_table_remove_all (sources);
  nvml_set_memory (gpu.memory, gpu.free_memory ? gpu.free_memory : G_MAXINT64);
}

MockGpuCounts
mock_gpu_count (void)
{
  CLTTS_LOCKED (&lock);

  return counts;
}

GStrv
mock_gpu_list_sources (void)
{
  CLTTS_LOCKED (&lock);
  g_autofree gpointer *keys = g_hash_table_get_keys_as_array (sources, NULL);

  return g_strdupv ((GStrv) keys);
}

/* Returns: whether @handle is the mock's. @object: (out) (nullable) */
static gboolean
find (gconstpointer handle, Object *object)
{
  CLTTS_LOCKED (&lock);
  const Object *found = g_hash_table_lookup (objects, handle);

  if (object)
    *object = found ? *found : (Object){ 0 };
  return found != NULL;
}

static gboolean
is_marked (gconstpointer handle)
{
  Object object;

  return find (handle, &object) && object.is_marked;
}

/* The driver reuses addresses, so this also forgets an old object if @object is NULL. */
static gpointer
note (gpointer handle, const Object *object)
{
  CLTTS_LOCKED (&lock);

  if (handle && object)
    g_hash_table_insert (objects, handle, g_memdup2 (object, sizeof (*object)));
  else
    g_hash_table_remove (objects, handle);
  return handle;
}

static void
count (guint *counter)
{
  CLTTS_LOCKED (&lock);

  ++*counter;
}

static gboolean
reserve (gint64 size)
{
  CLTTS_LOCKED (&lock);

  if (size > 0 && gpu.usable_memory && !gpu.is_lazy && bytes + size > gpu.usable_memory)
    return FALSE;
  bytes += size;
  return TRUE;
}

static gboolean
is_overcommitted (void)
{
  CLTTS_LOCKED (&lock);

  return gpu.is_lazy && bytes > gpu.usable_memory;
}

static gpointer
refuse (cl_int *status, cl_int code)
{
  if (status)
    *status = code;
  return NULL;
}

static cl_device_id
unmask (cl_device_id id)
{
  return id == MOCK_ID ? real_id : id;
}

cl_int
clGetDeviceIDs (cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
    cl_device_id *devices, cl_uint *num_devices)
{
  cl_platform_id first = NULL;
  cl_uint n_real = 0;
  cl_int status = NEXT (clGetDeviceIDs) (platform, device_type, num_entries, devices, &n_real);
  gboolean adds = status == CL_SUCCESS && is_present &&
      clGetPlatformIDs (1, &first, NULL) == CL_SUCCESS && platform == first;

  if (adds && !real_id)
    NEXT (clGetDeviceIDs) (platform, CL_DEVICE_TYPE_ALL, 1, &real_id, NULL);
  if (adds && n_real < num_entries)
    devices[n_real] = MOCK_ID;
  if (num_devices)
    *num_devices = n_real + adds;
  return status;
}

/* Where an answer goes. */
typedef struct {
  size_t room;
  void *value;
  size_t *size;
} Query;

static cl_int
answer (Query query, gconstpointer value, gsize size)
{
  if (query.value && query.room < size)
    return CL_INVALID_VALUE;
  if (query.value)
    memcpy (query.value, value, size);
  if (query.size)
    *query.size = size;
  return CL_SUCCESS;
}

#define ANSWER(query, type, value) answer (query, &(type){ value }, sizeof (type))

static cl_int
answer_text (Query query, const gchar *text)
{
  return answer (query, text, strlen (text) + 1);
}

cl_int
clGetDeviceInfo (cl_device_id device, cl_device_info param_name, size_t param_value_size,
    void *param_value, size_t *param_value_size_ret)
{
  static const guint8 uuid[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
  const Query query = { param_value_size, param_value, param_value_size_ret };

  switch (device == MOCK_ID ? param_name : 0) {
    case CL_DEVICE_NAME:
      return answer_text (query, MOCK_GPU_NAME);
    case CL_DEVICE_VERSION:
      return answer_text (query, gpu.version ? gpu.version : "OpenCL 1.2 mock");
    case CL_DRIVER_VERSION:
      return answer_text (query, gpu.driver ? gpu.driver : "1");
    case CL_DEVICE_TYPE:
      return ANSWER (query, cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return ANSWER (query, cl_device_fp_config, gpu.denies_fma ? 0 : CL_FP_FMA);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return ANSWER (query, cl_bool, CL_FALSE);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return ANSWER (query, cl_ulong, gpu.memory ? gpu.memory : (guint64) 8 << 30);
    case CL_DEVICE_EXTENSIONS:
      if (gpu.compute_capability)
        return answer_text (query, "cl_khr_device_uuid cl_nv_device_attribute_query");
      return answer_text (query, gpu.free_memory ? "cl_amd_device_attribute_query" : "");
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
      return ANSWER (query, cl_uint, gpu.compute_capability / 10);
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
      return ANSWER (query, cl_uint, gpu.compute_capability % 10);
    case CL_DEVICE_UUID_KHR:
      return answer (query, uuid, sizeof (uuid));
    case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD:
      return answer (query, (gsize[]){ gpu.free_memory / 1024, 0 }, 2 * sizeof (gsize));
    default:
      return NEXT (clGetDeviceInfo) (
          unmask (device), param_name, param_value_size, param_value, param_value_size_ret);
  }
}

cl_context
clCreateContext (const cl_context_properties *properties, cl_uint num_devices,
    const cl_device_id *devices, void (*pfn_notify) (const char *, const void *, size_t, void *),
    void *user_data, cl_int *errcode_ret)
{
  gboolean is_mock = devices[0] == MOCK_ID;

  if (is_mock && gpu.refuses_contexts)
    return refuse (errcode_ret, CL_DEVICE_NOT_AVAILABLE);
  if (is_mock)
    count (&counts.contexts);
  return note (NEXT (clCreateContext) (properties, num_devices, is_mock ? &real_id : devices,
                   pfn_notify, user_data, errcode_ret),
      is_mock ? &(Object){ 0 } : NULL);
}

cl_command_queue
clCreateCommandQueue (cl_context context, cl_device_id device,
    cl_command_queue_properties properties, cl_int *errcode_ret)
{
  return NEXT (clCreateCommandQueue) (context, unmask (device), properties, errcode_ret);
}

cl_mem
clCreateBuffer (
    cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *errcode_ret)
{
  gboolean is_mock = find (context, NULL);

  if (is_mock && !reserve ((gint64) size))
    return refuse (
        errcode_ret, gpu.memory_status ? gpu.memory_status : CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return note (NEXT (clCreateBuffer) (context, flags, size, host_ptr, errcode_ret),
      is_mock ? &(Object){ .size = size } : NULL);
}

cl_int
clReleaseMemObject (cl_mem memobj)
{
  Object object;

  find (memobj, &object);
  reserve (-(gint64) object.size);
  note (memobj, NULL);
  return NEXT (clReleaseMemObject) (memobj);
}

cl_program
clCreateProgramWithSource (cl_context context, cl_uint count, const char **strings,
    const size_t *lengths, cl_int *errcode_ret)
{
  const Object object = { .is_marked = !gpu.marker || strstr (strings[0], gpu.marker) };
  gboolean is_mock = find (context, NULL);

  g_mutex_lock (&lock);
  if (is_mock)
    g_hash_table_add (sources, g_strdup (strings[0]));
  g_mutex_unlock (&lock);
  return note (NEXT (clCreateProgramWithSource) (context, count, strings, lengths, errcode_ret),
      is_mock ? &object : NULL);
}

cl_program
clCreateProgramWithBinary (cl_context context, cl_uint num_devices, const cl_device_id *device_list,
    const size_t *lengths, const unsigned char **binaries, cl_int *binary_status,
    cl_int *errcode_ret)
{
  g_assert_false (find (context, NULL));
  return note (NEXT (clCreateProgramWithBinary) (context, num_devices, device_list, lengths,
                   binaries, binary_status, errcode_ret),
      NULL);
}

/* The mock gives out no binaries, so that it sees the source of every program. */
cl_int
clGetProgramInfo (cl_program program, cl_program_info param_name, size_t param_value_size,
    void *param_value, size_t *param_value_size_ret)
{
  const Query query = { param_value_size, param_value, param_value_size_ret };

  if (param_name == CL_PROGRAM_BINARY_SIZES && find (program, NULL))
    return ANSWER (query, size_t, 0);
  return NEXT (clGetProgramInfo) (
      program, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int
clBuildProgram (cl_program program, cl_uint num_devices, const cl_device_id *device_list,
    const char *options, void (*pfn_notify) (cl_program, void *), void *user_data)
{
  if (find (program, NULL)) {
    count (&counts.builds);
    if (gpu.marker && strstr (options, gpu.marker))
      note (program, &(Object){ .is_marked = TRUE });
    device_list = &real_id;
  }
  if (is_marked (program))
    count (&counts.marked_builds);
  if (is_marked (program) && gpu.build_status)
    return gpu.build_status;
  return NEXT (clBuildProgram) (program, num_devices, device_list, options, pfn_notify, user_data);
}

cl_int
clGetProgramBuildInfo (cl_program program, cl_device_id device, cl_program_build_info param_name,
    size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
  const Query query = { param_value_size, param_value, param_value_size_ret };

  if (is_marked (program) && gpu.build_status)
    return answer_text (query, "The mock's compiler has refused it.");
  return NEXT (clGetProgramBuildInfo) (
      program, unmask (device), param_name, param_value_size, param_value, param_value_size_ret);
}

cl_kernel
clCreateKernel (cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
  return note (NEXT (clCreateKernel) (program, kernel_name, errcode_ret),
      is_marked (program) ? &(Object){ .is_marked = TRUE } : NULL);
}

cl_int
clGetKernelWorkGroupInfo (cl_kernel kernel, cl_device_id device,
    cl_kernel_work_group_info param_name, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
{
  const Query query = { param_value_size, param_value, param_value_size_ret };

  if (param_name == CL_KERNEL_WORK_GROUP_SIZE && is_marked (kernel) && gpu.group_limit)
    return ANSWER (query, size_t, gpu.group_limit);
  return NEXT (clGetKernelWorkGroupInfo) (
      kernel, unmask (device), param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int
clEnqueueNDRangeKernel (cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
    const size_t *global_work_offset, const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
  if (is_marked (kernel)) {
    count (&counts.marked_launches);
    if (gpu.group_limit && local_work_size[0] * local_work_size[1] > gpu.group_limit)
      return CL_INVALID_WORK_GROUP_SIZE;
    if (gpu.drops_launches)
      return CL_SUCCESS;
    if (!event) {
      g_clear_pointer (&last_launch, clReleaseEvent);
      event = &last_launch;
    }
  }
  return NEXT (clEnqueueNDRangeKernel) (command_queue, kernel, work_dim, global_work_offset,
      global_work_size, local_work_size, num_events_in_wait_list, event_wait_list, event);
}

cl_int
clFinish (cl_command_queue command_queue)
{
  cl_int state = CL_COMPLETE, status;

  if (last_launch)
    clGetEventInfo (last_launch, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof (state), &state, NULL);
  if (state != CL_COMPLETE)
    count (&counts.busy_waits);
  g_clear_pointer (&last_launch, clReleaseEvent);
  status = NEXT (clFinish) (command_queue);
  return is_overcommitted () ? gpu.memory_status : status;
}
