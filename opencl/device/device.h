/* An open OpenCL device: its context, queue, worker, programs and scratch
 * pool, shared by everything in the process that runs on it. */
#pragma once

#include "opencl/device/discovery.h"
#include "opencl/device/error.h"
#include "opencl/device/worker.h"

typedef struct _ClttsPrograms ClttsPrograms;
typedef struct _ClttsScratch ClttsScratch;
typedef struct _ClttsTuning ClttsTuning;

/* Which variant of each heavy op is used. Either runs on any device. */
typedef enum {
  CLTTS_KERNELS_CPU,
  CLTTS_KERNELS_GPU,
} ClttsKernels;

/* But for the queue, the fields do not change while the device is open. */
typedef struct {
  ClttsDeviceInfo info;
  ClttsKernels kernels;
  guint vector_width; /* the floats in a kernel's vector */
  cl_context context;
  cl_command_queue queue; /* for the worker alone */
  ClttsWorker *worker;
  ClttsPrograms *programs;
  ClttsScratch *scratch;
  ClttsTuning *tuning;
  /* Frees the memory that is only kept for later use, when an allocation has failed. */
  void (*reclaim_memory) (ClttsScratch *scratch);
  gboolean poisons; /* fills memory with NaN where nothing may be read */
  /*< private >*/
  gboolean records_times; /* for the worker alone */
  /* Atomic: the outcomes of self-tests. */
  gint blast;
  gint tensor_cores;
  gint madd, vnni;
  gint is_lost;              /* atomic */
  _Atomic guint64 allocated; /* the bytes in its buffers */
  guint refs;                /* under the registry's lock */
} ClttsDevice;

/* From now on the queue's events have times, which slows every launch a little.
 * For the worker. Returns: the driver's status */
cl_int cltts_device_record_times (ClttsDevice *self);

/* cltts_cl_check() for calls in its context. Any failure but a lack of memory may
 * mean that the context is lost, so the next cltts_device_get() opens it anew. */
gboolean cltts_device_check_at (
    ClttsOrigin origin, ClttsDevice *self, gint status, const gchar *action, GError **error);
#define cltts_device_check(...) cltts_device_check_at (CLTTS_HERE, __VA_ARGS__)

gboolean cltts_device_is_lost (ClttsDevice *self);
