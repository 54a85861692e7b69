/* A plan's insides, shared by its recording, layout and running. */
#pragma once

#include "opencl/launch.h"
#include "opencl/programs.h"

/* The memory behind a tensor and its aliases. */
struct _ClttsStorage {
  ClttsBuffer *buffer; /* NULL in the arena */
  guint64 size;        /* in floats, like the offset */
  guint64 offset;
  gint first_use; /* indices of launches */
  gint last_use;
  gfloat *host; /* the copy of an input or output */
};

typedef struct {
  ClttsLaunch launch; /* owns its values */
  ClttsProgram *program;
  cl_kernel kernel;
  guint64 weight_bytes; /* of its first buffer */
  /* Summed over runs, while it is timed. */
  gint64 elapsed;
  guint64 positions;
} ClttsCommand;

struct _ClttsPlan {
  ClttsWeights *weights;
  ClttsPlanParams params;
  GError *error;
  gchar *profile_path; /* NULL unless profiling */
  gboolean is_timed;

  GPtrArray *storages;
  GPtrArray *tensors;
  GPtrArray *inputs; /* these two borrow from tensors */
  GPtrArray *outputs;
  GArray *commands;

  guint64 arena_size; /* in bytes */
  ClttsBuffer *rows;
  ClttsRow *host_rows;
  ClttsBuffer *tallies; /* NULL if no launch shares */
  ClttsTally *zero_tallies;
  ClttsBuffer *history;
  guint64 bound_arena; /* the serial of the buffer that the kernels refer to */
};

/* Gives the time in each launch to the tuning, and to the profile if there is one. */
void cltts_plan_report_times (ClttsPlan *self);
