#include "tests/trust/driver.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <math.h>
#include <sys/mman.h>

#include "opencl/base/macros.h"

#define NEVER G_MAXUINT64
#define PAGE ((gsize) 4096)
#define ALIGNMENT 128
#define REAL(name) ((__typeof__ (&(name))) dlsym (RTLD_NEXT, #name))
#define CHECK(object) check (__builtin_return_address (0), object)

/* These define a call that returns a status, or a new object. */
#define CALL(name, object, ...) \
  { \
    return CHECK (object) ? REAL (name) (__VA_ARGS__) : CL_OUT_OF_RESOURCES; \
  }
#define CREATE(name, parent, ...) \
  { \
    return CHECK (parent) ? add (REAL (name) (__VA_ARGS__, errcode_ret), parent, 0) \
                          : refuse (errcode_ret, CL_OUT_OF_RESOURCES); \
  }
#define RELEASE(name, object) \
  { \
    forget (object); \
    return REAL (name) (object); \
  }

typedef struct {
  gboolean is_dead;
  /* Of a buffer. */
  gsize size;
  cl_command_queue queue; /* of its context */
  gboolean is_argument, is_uploaded, is_arena;
} Object;

static GMutex lock; /* guards all below */
static GHashTable *objects, *sites;
static guint64 n_calls, fail_at = NEVER, bytes, max_bytes = NEVER;
static gboolean goes_on, has_failed, refuses_binary, allocates_lazily, soils_scratch;

__attribute__ ((constructor)) static void
init (void)
{
  objects = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  sites = g_hash_table_new (NULL, NULL);
}

static void
kill_object (gpointer handle, gpointer object, gpointer unused)
{
  ((Object *) object)->is_dead = TRUE;
}

/* Returns: whether the call may go through */
static gboolean
check (gpointer site, gconstpointer handle)
{
  CLTTS_LOCKED (&lock);
  const Object *object = g_hash_table_lookup (objects, handle);
  gboolean fails = n_calls == fail_at || (goes_on && n_calls > fail_at);

  if (!g_hash_table_contains (sites, site))
    g_hash_table_insert (sites, site, GSIZE_TO_POINTER (n_calls));
  if (n_calls++ == fail_at && goes_on)
    g_hash_table_foreach (objects, kill_object, NULL);
  has_failed |= fails;
  return !fails && !(object && object->is_dead);
}

static gpointer
refuse (cl_int *status, cl_int code)
{
  if (status)
    *status = code;
  return NULL;
}

static gpointer
add (gpointer handle, gconstpointer parent, gsize size)
{
  CLTTS_LOCKED (&lock);
  const Object *above = g_hash_table_lookup (objects, parent);

  if (handle)
    g_hash_table_insert (objects, handle,
        g_memdup2 (
            &(Object){ .size = size, .queue = above ? above->queue : NULL }, sizeof (Object)));
  bytes += handle ? size : 0;
  return handle;
}

static void
forget (gconstpointer handle)
{
  CLTTS_LOCKED (&lock);
  const Object *object = g_hash_table_lookup (objects, handle);

  bytes -= object ? object->size : 0;
  g_hash_table_remove (objects, handle);
}

static gboolean
has_room (gsize size, gboolean is_use)
{
  CLTTS_LOCKED (&lock);

  return is_use != allocates_lazily || bytes + size <= max_bytes;
}

static void
mark (gconstpointer handle, glong flag)
{
  CLTTS_LOCKED (&lock);
  Object *object = g_hash_table_lookup (objects, handle);

  if (object)
    G_STRUCT_MEMBER (gboolean, object, flag) = TRUE;
}

static guint
soil (gboolean only_arenas)
{
  CLTTS_LOCKED (&lock);
  GHashTableIter iter;
  gpointer handle;
  Object *o;
  guint count = 0;

  g_hash_table_iter_init (&iter, objects);
  while (g_hash_table_iter_next (&iter, &handle, (gpointer *) &o)) {
    if (only_arenas ? soils_scratch && o->is_arena : o->size && o->is_argument && !o->is_uploaded) {
      count += REAL (clEnqueueFillBuffer) (o->queue, handle, &(gfloat){ NAN }, sizeof (gfloat), 0,
                   o->size, 0, NULL, NULL) == CL_SUCCESS;
      REAL (clFinish) (o->queue);
    }
  }
  return count;
}

void
driver_fail_at (guint64 n, Fault fault)
{
  CLTTS_LOCKED (&lock);

  g_hash_table_remove_all (sites);
  n_calls = 0;
  fail_at = n;
  goes_on = fault == FAULT_ONWARDS;
  has_failed = FALSE;
}

gboolean
driver_heal (void)
{
  CLTTS_LOCKED (&lock);

  fail_at = NEVER;
  refuses_binary = FALSE;
  return has_failed;
}

guint64
driver_count_calls (void)
{
  CLTTS_LOCKED (&lock);

  return n_calls;
}

GArray *
driver_list_sites (void)
{
  CLTTS_LOCKED (&lock);
  GArray *firsts = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (GList) values = g_hash_table_get_values (sites);

  for (GList *link = values; link; link = link->next)
    g_array_append_vals (firsts, &(guint64){ GPOINTER_TO_SIZE (link->data) }, 1);
  return firsts;
}

void
driver_refuse_binary (void)
{
  g_atomic_int_set (&refuses_binary, TRUE);
}

guint
driver_count_objects (void)
{
  CLTTS_LOCKED (&lock);

  return g_hash_table_size (objects);
}

guint64
driver_count_bytes (void)
{
  CLTTS_LOCKED (&lock);

  return bytes;
}

void
driver_limit_memory (guint64 limit, gboolean is_lazy)
{
  CLTTS_LOCKED (&lock);

  max_bytes = limit;
  allocates_lazily = is_lazy;
}

void
driver_soil_scratch (gboolean is_on)
{
  CLTTS_LOCKED (&lock);

  soils_scratch = is_on;
}

guint
driver_soil_state (void)
{
  return soil (FALSE);
}

static void
unmap (cl_mem buffer, gpointer data)
{
  g_autofree gpointer *range = data;

  munmap (range[0], (guint8 *) range[1] - (guint8 *) range[0]);
}

static cl_mem
create_fenced (cl_context context, gsize size, cl_int *status)
{
  gsize room = CLTTS_ROUND_UP (size, PAGE) + 2 * PAGE;
  guint8 *pages = mmap (NULL, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl_mem buffer;

  if (pages == MAP_FAILED || mprotect (pages + PAGE, room - 2 * PAGE, PROT_READ | PROT_WRITE) != 0)
    return refuse (status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  buffer = REAL (clCreateBuffer) (context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size,
      pages + room - PAGE - CLTTS_ROUND_UP (size, ALIGNMENT), status);
  clSetMemObjectDestructorCallback (
      buffer, unmap, g_memdup2 ((gpointer[]){ pages, pages + room }, 2 * sizeof (gpointer)));
  return buffer;
}

cl_mem
clCreateBuffer (
    cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *errcode_ret)
{
  if (!CHECK (context))
    return refuse (errcode_ret, CL_OUT_OF_RESOURCES);
  if (!has_room (size, FALSE))
    return refuse (errcode_ret, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return add (g_getenv ("FENCE_BUFFERS")
          ? create_fenced (context, size, errcode_ret)
          : REAL (clCreateBuffer) (context, flags, size, host_ptr, errcode_ret),
      context, size);
}

cl_command_queue
clCreateCommandQueue (cl_context context, cl_device_id device,
    cl_command_queue_properties properties, cl_int *errcode_ret)
{
  cl_command_queue queue = CHECK (context)
      ? add (REAL (clCreateCommandQueue) (context, device, properties, errcode_ret), context, 0)
      : refuse (errcode_ret, CL_OUT_OF_RESOURCES);
  CLTTS_LOCKED (&lock);

  ((Object *) g_hash_table_lookup (objects, context))->queue = queue;
  return queue;
}

cl_program
clCreateProgramWithBinary (cl_context context, cl_uint num_devices, const cl_device_id *device_list,
    const size_t *lengths, const unsigned char **binaries, cl_int *binary_status,
    cl_int *errcode_ret)
{
  if (g_atomic_int_compare_and_exchange (&refuses_binary, TRUE, FALSE))
    return refuse (errcode_ret, CL_INVALID_BINARY);
  CREATE (clCreateProgramWithBinary, context, context, num_devices, device_list, lengths, binaries,
      binary_status)
}

cl_int
clSetKernelArg (cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
  if (arg_value && arg_size == sizeof (cl_mem))
    mark (*(const cl_mem *) arg_value, G_STRUCT_OFFSET (Object, is_argument));
  CALL (clSetKernelArg, kernel, kernel, arg_index, arg_size, arg_value)
}

cl_int
clEnqueueWriteBuffer (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
    size_t offset, size_t size, const void *ptr, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
{
  if (!has_room (0, TRUE))
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (blocking_write)
    mark (buffer, G_STRUCT_OFFSET (Object, is_uploaded));
  g_assert_null (event);
  CALL (clEnqueueWriteBuffer, command_queue, command_queue, buffer, blocking_write, offset, size,
      ptr, num_events_in_wait_list, event_wait_list, event)
}

cl_int
clEnqueueReadBuffer (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
    size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
{
  mark (buffer, G_STRUCT_OFFSET (Object, is_arena));
  g_assert_null (event);
  CALL (clEnqueueReadBuffer, command_queue, command_queue, buffer, blocking_read, offset, size, ptr,
      num_events_in_wait_list, event_wait_list, event)
}

cl_int
clEnqueueNDRangeKernel (cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
    const size_t *global_work_offset, const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
  cl_int status = CHECK (command_queue)
      ? REAL (clEnqueueNDRangeKernel) (command_queue, kernel, work_dim, global_work_offset,
            global_work_size, local_work_size, num_events_in_wait_list, event_wait_list, event)
      : CL_OUT_OF_RESOURCES;

  if (event && status == CL_SUCCESS)
    add (*event, command_queue, 0);
  return status;
}

/* A driver that reports a fault here has still stopped using the host's memory. */
cl_int
clFinish (cl_command_queue command_queue)
{
  cl_int status = REAL (clFinish) (command_queue);

  soil (TRUE);
  return CHECK (command_queue) ? status : CL_OUT_OF_RESOURCES;
}

/* clang-format off */
cl_int clGetPlatformIDs (cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
  CALL (clGetPlatformIDs, NULL, num_entries, platforms, num_platforms)
cl_int clGetPlatformInfo (cl_platform_id platform, cl_platform_info param_name,
    size_t param_value_size, void *param_value, size_t *param_value_size_ret)
  CALL (clGetPlatformInfo, NULL, platform, param_name, param_value_size, param_value,
      param_value_size_ret)
cl_int clGetDeviceIDs (cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
    cl_device_id *devices, cl_uint *num_devices)
  CALL (clGetDeviceIDs, NULL, platform, device_type, num_entries, devices, num_devices)
cl_int clGetDeviceInfo (cl_device_id device, cl_device_info param_name, size_t param_value_size,
    void *param_value, size_t *param_value_size_ret)
  CALL (clGetDeviceInfo, NULL, device, param_name, param_value_size, param_value,
      param_value_size_ret)
cl_context clCreateContext (const cl_context_properties *properties, cl_uint num_devices,
    const cl_device_id *devices, void (*pfn_notify) (const char *, const void *, size_t, void *),
    void *user_data, cl_int *errcode_ret)
  CREATE (clCreateContext, NULL, properties, num_devices, devices, pfn_notify, user_data)
cl_program clCreateProgramWithSource (cl_context context, cl_uint count, const char **strings,
    const size_t *lengths, cl_int *errcode_ret)
  CREATE (clCreateProgramWithSource, context, context, count, strings, lengths)
cl_int clBuildProgram (cl_program program, cl_uint num_devices, const cl_device_id *device_list,
    const char *options, void (*pfn_notify) (cl_program, void *), void *user_data)
  CALL (clBuildProgram, program, program, num_devices, device_list, options, pfn_notify, user_data)
cl_int clGetProgramInfo (cl_program program, cl_program_info param_name, size_t param_value_size,
    void *param_value, size_t *param_value_size_ret)
  CALL (clGetProgramInfo, program, program, param_name, param_value_size, param_value,
      param_value_size_ret)
cl_int clGetProgramBuildInfo (cl_program program, cl_device_id device,
    cl_program_build_info param_name, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
  CALL (clGetProgramBuildInfo, program, program, device, param_name, param_value_size, param_value,
      param_value_size_ret)
cl_kernel clCreateKernel (cl_program program, const char *kernel_name, cl_int *errcode_ret)
  CREATE (clCreateKernel, program, program, kernel_name)
cl_int clEnqueueFillBuffer (cl_command_queue command_queue, cl_mem buffer, const void *pattern,
    size_t pattern_size, size_t offset, size_t size, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
  CALL (clEnqueueFillBuffer, command_queue, command_queue, buffer, pattern, pattern_size, offset,
      size, num_events_in_wait_list, event_wait_list, event)
cl_int clEnqueueCopyBuffer (cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
    size_t src_offset, size_t dst_offset, size_t size, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
  CALL (clEnqueueCopyBuffer, command_queue, command_queue, src_buffer, dst_buffer, src_offset,
      dst_offset, size, num_events_in_wait_list, event_wait_list, event)
cl_int clReleaseContext (cl_context context) RELEASE (clReleaseContext, context)
cl_int clReleaseCommandQueue (cl_command_queue command_queue)
  RELEASE (clReleaseCommandQueue, command_queue)
cl_int clReleaseProgram (cl_program program) RELEASE (clReleaseProgram, program)
cl_int clReleaseKernel (cl_kernel kernel) RELEASE (clReleaseKernel, kernel)
cl_int clReleaseMemObject (cl_mem memobj) RELEASE (clReleaseMemObject, memobj)
cl_int clReleaseEvent (cl_event event) RELEASE (clReleaseEvent, event)
    /* clang-format on */
