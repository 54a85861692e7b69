/* Lets Oclgrind 21.10 track uninitialised memory. It forgets the rest of a buffer
 * when the host writes a part, and takes a new buffer for a freed one at its
 * address. So under it, a kernel does such writes, and no buffer is freed. */
#include <dlfcn.h>

#include "tests/kernels/rig.h"

#define REAL(name) ((__typeof__ (&(name))) dlsym (RTLD_NEXT, #name))
#define SOURCE \
  "kernel void copy (global uint *to, global const uint *from, ulong offset)" \
  "{ to[offset / 4 + get_global_id (0)] = from[get_global_id (0)]; }"

static gboolean
is_tracking (void)
{
  return g_getenv ("OCLGRIND_UNINITIALIZED") != NULL;
}

static cl_kernel
get_copy_kernel (cl_context context)
{
  static cl_context built_for;
  static cl_kernel kernel;

  if (context != built_for) {
    cl_program program =
        clCreateProgramWithSource (context, 1, &(const gchar *){ SOURCE }, NULL, NULL);

    clBuildProgram (program, 0, NULL, "", NULL, NULL);
    clRetainContext (built_for = context);
    kernel = clCreateKernel (program, "copy", NULL);
  }
  return kernel;
}

cl_int
clEnqueueWriteBuffer (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
    size_t offset, size_t size, const void *ptr, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
{
  gsize whole = size, words = size / 4;
  cl_context context;
  cl_kernel copy;
  cl_mem part;

  if (is_tracking ())
    clGetMemObjectInfo (buffer, CL_MEM_SIZE, sizeof (whole), &whole, NULL);
  if (size == whole)
    return REAL (clEnqueueWriteBuffer) (command_queue, buffer, blocking_write, offset, size, ptr,
        num_events_in_wait_list, event_wait_list, event);

  clGetMemObjectInfo (buffer, CL_MEM_CONTEXT, sizeof (context), &context, NULL);
  copy = get_copy_kernel (context);
  part = clCreateBuffer (context, CL_MEM_READ_WRITE, size, NULL, NULL);
  clEnqueueWriteBuffer (command_queue, part, CL_TRUE, 0, size, ptr, 0, NULL, NULL);
  clSetKernelArg (copy, 0, sizeof (buffer), &buffer);
  clSetKernelArg (copy, 1, sizeof (part), &part);
  clSetKernelArg (copy, 2, sizeof (offset), &offset);
  clEnqueueNDRangeKernel (command_queue, copy, 1, NULL, &words, NULL, 0, NULL, NULL);
  return clFinish (command_queue);
}

cl_int
clReleaseMemObject (cl_mem memobj)
{
  return is_tracking () ? CL_SUCCESS : REAL (clReleaseMemObject) (memobj);
}
