/* A plan's insides, shared by its recording, layout and running. */
#pragma once

#include "opencl/device/programs.h"
#include "opencl/plan/launch.h"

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
  guint64 bound_arena; /* the serial of the buffer that the kernel refers to */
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
  gdouble work_per_microsecond; /* as its last slices ran; 0 before the first */
};

/* Some of a plan's commands over some rows, in one arena. */
typedef struct {
  ClttsPlan *plan;
  const ClttsRow *rows;
  guint n_rows;
  ClttsBuffer *arena;
  guint first, end; /* the commands */
  /* A divisible command may run by itself, as one of several parts. Zero parts means one. */
  guint part, parts;
  gboolean writes_inputs, reads_outputs;
  gboolean is_warm_up; /* launches the commands although no row has any frames */
} ClttsSubmission;

/* Fails unless the plan has room for @rows. */
gboolean cltts_plan_check_rows (
    const ClttsPlan *self, const ClttsRow *rows, guint n_rows, GError **error);
/* Returns: the positions that @command makes for @rows, or 0 if it is left out for them */
guint64 cltts_command_count_positions (
    const ClttsCommand *command, const ClttsRow *rows, guint n_rows);
/* Enqueues, and waits for the device. For the worker. */
gboolean cltts_plan_submit (const ClttsSubmission *submission, GError **error);
/* The same, in an arena that is borrowed for just that long. */
gboolean cltts_plan_submit_borrowing (const ClttsSubmission *submission, GError **error);

/* After a timed run has finished: takes the times of its events, and releases them. */
void cltts_plan_collect_times (ClttsPlan *self);
/* Gives the time in each launch to the tuning, and to the profile if there is one. */
void cltts_plan_report_times (ClttsPlan *self);
