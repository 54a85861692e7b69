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
  /* During a timed run. The last is NULL unless it is more than one launch. */
  cl_event first_event, last_event;
  /* Summed over runs. */
  guint64 nanoseconds; /* while it is timed */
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

/* After a timed run has finished: takes the times of its events, and releases them. */
void cltts_plan_collect_times (ClttsPlan *self);
/* Gives the time in each launch to the tuning, and to the profile if there is one. */
void cltts_plan_report_times (ClttsPlan *self);
