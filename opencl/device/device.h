/* An open OpenCL device: its context, queue, worker, programs and scratch
 * pool, shared by everything in the process that runs on it. */
#pragma once

#include "opencl/device/discovery.h"
#include "opencl/device/error.h"
#include "opencl/device/worker.h"

typedef struct _ClttsPrograms ClttsPrograms;
typedef struct _ClttsScratch ClttsScratch;
typedef struct _ClttsTuning ClttsTuning;

/* Selects the CPU or the GPU kernel of each heavy op. Both kinds run on any device. */
typedef enum {
  CLTTS_KERNELS_CPU,
  CLTTS_KERNELS_GPU,
} ClttsKernels;

/* The outcome of a self-test of an optional feature. */
enum { CLTTS_UNTESTED, CLTTS_PASSED, CLTTS_FAILED };

/* The public fields, except for the queue, do not change while the device is open. */
typedef struct {
  ClttsDeviceInfo info;
  ClttsKernels kernels;
  guint vector_width; /* the floats in a kernel's vector */
  cl_context context;
  cl_command_queue queue; /* only the worker may use it */
  ClttsWorker *worker;
  ClttsPrograms *programs;
  ClttsScratch *scratch;
  ClttsTuning *tuning;
  /* Called when an allocation has failed, to free the scratch pool's idle buffers. */
  void (*reclaim_memory) (ClttsScratch *scratch);
  gboolean poisons; /* for tests: fills new state with NaN, to expose uninitialised reads */
  /*< private >*/
  gboolean records_times; /* only the worker may use it */
  /* Atomic: the outcomes of self-tests. */
  gint blast;
  gint tensor_cores;
  gint madd, vnni;
  gint is_lost;              /* atomic */
  _Atomic guint64 allocated; /* the bytes in its buffers */
  guint refs;                /* under the registry's lock */
} ClttsDevice;

/* Turns on event profiling for the queue, which slows every launch a little. Call on the worker.
 * Returns: the driver's status */
cl_int cltts_device_record_times (ClttsDevice *self);

/* Like clFinish(), but it sleeps where a GPU's driver would keep a core busy. Call on the worker.
 * Returns: the driver's status */
cl_int cltts_device_finish (ClttsDevice *self);

/* Like cltts_cl_check(), for a call on this device. Any failure except a lack of memory marks the
 * device as lost, so that the next cltts_device_get() opens a new context. */
gboolean cltts_device_check_at (
    ClttsOrigin origin, ClttsDevice *self, gint status, const gchar *action, GError **error);
#define cltts_device_check(...) cltts_device_check_at (CLTTS_HERE, __VA_ARGS__)

gboolean cltts_device_is_lost (ClttsDevice *self);
