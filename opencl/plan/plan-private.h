/* A plan's internals, shared by the code that records, lays out and runs it. */
#pragma once

#include "opencl/device/programs.h"
#include "opencl/plan/launch.h"

/* The memory behind a tensor and its aliases. */
struct _ClttsStorage {
  ClttsBuffer *buffer; /* NULL for a temporary, which is in the arena */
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
  /* The events of a timed run. last_event is NULL unless CLBlast made several launches. */
  cl_event first_event, last_event;
  /* Summed over runs. */
  guint64 nanoseconds; /* only counted if the plan is timed */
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
  GPtrArray *inputs; /* inputs and outputs do not own their tensors */
  GPtrArray *outputs;
  GArray *commands;

  guint64 arena_size; /* in bytes */
  ClttsBuffer *rows;
  ClttsRow *host_rows;
  ClttsBuffer *tallies; /* NULL if no launch uses work stealing */
  ClttsTally *zero_tallies;
  ClttsBuffer *history;
  gdouble work_per_microsecond; /* the measured speed of recent slices; 0 before the first */
};

/* One piece of work for the device: a range of a plan's commands, for some rows, in one arena. */
typedef struct {
  ClttsPlan *plan;
  const ClttsRow *rows;
  guint n_rows;
  ClttsBuffer *arena;
  guint first, end; /* the commands */
  /* A single divisible command may be submitted in several parts. Zero parts means one. */
  guint part, parts;
  gboolean writes_inputs, reads_outputs;
  gboolean is_warm_up; /* launches the commands although no row has any frames */
} ClttsSubmission;

/* Fails unless the plan has room for @rows. */
gboolean cltts_plan_check_rows (
    const ClttsPlan *self, const ClttsRow *rows, guint n_rows, GError **error);
/* Returns: the positions that @command computes for @rows, or 0 if it is skipped for them */
guint64 cltts_command_count_positions (
    const ClttsCommand *command, const ClttsRow *rows, guint n_rows);
/* Enqueues, and waits for the device. For the worker. */
gboolean cltts_plan_submit (const ClttsSubmission *submission, GError **error);
/* Like cltts_plan_submit(), with an arena that is borrowed for the duration of the call. */
gboolean cltts_plan_submit_borrowing (const ClttsSubmission *submission, GError **error);

/* After a timed run has finished: takes the times of its events, and releases them. */
void cltts_plan_collect_times (ClttsPlan *self);
/* Gives the time in each launch to the tuning, and to the profile if there is one. */
void cltts_plan_report_times (ClttsPlan *self);
