/* The interface with which an op adds its kernel launches to a plan. Model code does not use it.
 *
 * A *light op* is one whose time goes to memory and not to arithmetic, such as a copy or a norm. It
 * has one kernel for all devices. plan.h defines rows, frames and positions. */
#pragma once

#include "opencl/base/macros.h"
#include "opencl/plan/plan.h"

typedef struct _ClttsStorage ClttsStorage;

struct _ClttsTensor {
  ClttsView view; /* its offset is within the storage */
  ClttsStorage *storage;
  /* The statistics for an instance norm, or NULL if not yet computed; see kernels/moments.h. */
  ClttsTensor *moments;
  gint moments_span;
};

typedef enum {
  CLTTS_ARG_END,
  CLTTS_ARG_TENSOR,
  CLTTS_ARG_BUFFER,
  CLTTS_ARG_VALUE,
  CLTTS_ARG_LOCAL,
  CLTTS_ARG_TALLIES,
} ClttsArgKind;

typedef struct {
  ClttsArgKind kind;
  gconstpointer data;
  gsize size;
} ClttsArg;

/* A NULL tensor reaches the kernel with 0 channels. For a NULL buffer the kernel gets a dummy,
 * which it must not read. Values are copied. */
#define CLTTS_TENSOR(tensor) \
  { \
    CLTTS_ARG_TENSOR, (tensor), 0 \
  }
#define CLTTS_BUFFER(buffer) \
  { \
    CLTTS_ARG_BUFFER, (buffer), 0 \
  }
#define CLTTS_VALUE(value) \
  { \
    CLTTS_ARG_VALUE, &(value), sizeof (value) \
  }
#define CLTTS_LOCAL(bytes) \
  { \
    CLTTS_ARG_LOCAL, NULL, (bytes) \
  }

/* The work-stealing counters, for a launch with `shares` set; see kernels/tasks.h. */
#define CLTTS_TALLIES \
  { \
    CLTTS_ARG_TALLIES, NULL, 0 \
  }

#define CLTTS_MAX_ARGS 16

/* A convolution as matrix products for CLBlast. The result already holds the bias, and for each
 * tap, window[position + tap * dilation] * weights[tap] is added to the result. */
typedef struct {
  const ClttsTensor *window;
  const ClttsBuffer *weights;
  guint taps;
  guint dilation;
} ClttsProducts;

typedef struct {
  guint64 least, most;
} ClttsPositions;

/* One kernel launch. A size that is zero counts as one. */
typedef struct {
  const gchar *kernel;  /* a static string */
  const gchar *defines; /* nullable */
  guint lanes;          /* work-items on the first axis */
  guint group[2];       /* the work-group's size; zero chooses the default for a light op */
  guint tile;           /* positions for each work-item */
  guint across;         /* a light op's channels, which a GPU divides among work-items */
  gboolean shares;      /* one work-item for each compute unit, with work stealing */

  /* A sliced run may split the launch. With `shares` set, the kernel then does only the fraction of
   * its tasks that ClttsRow.part and .parts name. Otherwise each part is enqueued with an offset on
   * the second axis. */
  gboolean is_divisible;
  gboolean flat; /* the positions of all rows make one axis */
  /* Each tile of positions is enqueued by itself, in order, so a tile can read the results of the
   * tile before it. The kernel finds its tile by get_global_id (1). */
  gboolean is_sequential;
  /* If set, the launch is skipped unless the run's number of positions is in this range. */
  ClttsPositions only;
  const gchar *shape;     /* interned: the key under which `cltts tune` stores a tile; nullable */
  ClttsProducts products; /* optional: in a run of one row, CLBlast is tried before the kernel */
  gdouble flops;          /* for each position, for the profile */
  gboolean has_integers;  /* the flops are products of 16-bit integers */
  guint64 weight_bytes;   /* the weights read; 0 means all of the first buffer argument */
  /* The kernel's own arguments, after those that its macro PLAN declares. The first is a tensor:
   * each run launches enough work-groups for its positions. */
  ClttsArg args[CLTTS_MAX_ARGS];
} ClttsLaunch;

void cltts_plan_add_launch (ClttsPlan *self, const ClttsLaunch *launch);

/* Returns: how many positions a light op's work-item should interleave to hide latency. That is 1
 * on a GPU, where other work-items hide it. */
guint cltts_plan_light_tile (ClttsPlan *self);

/* The most items that a work-group of @kernel may have. */
guint cltts_plan_get_group_limit (ClttsPlan *self, const gchar *kernel);
/* Returns: how many work-items of @kernel cooperate on one sum; 1 with the CPU kernels */
guint cltts_plan_get_team (ClttsPlan *self, const gchar *kernel);

ClttsDevice *cltts_plan_device (ClttsPlan *self);
const ClttsPlanParams *cltts_plan_params (ClttsPlan *self);

/* Fails the plan unless @condition holds. Returns: TRUE if the plan has no error so far */
gboolean cltts_plan_expect (ClttsPlan *self, gboolean condition, const gchar *what);

/* A temporary on the time axis of @like. */
ClttsTensor *cltts_plan_temporary (ClttsPlan *self, const ClttsView *like, guint channels);
/* Adds @positions to the end of each sequence on @axis. A run of a whole sequence needs room for
 * them. In a plan that streams, the run that reaches the sequence's end computes them. */
void cltts_plan_lengthen (ClttsPlan *self, ClttsView *axis, gint positions);
/* Adds x->moments, with one position for each @span positions of @x. The caller's kernel fills
 * it. */
void cltts_plan_add_moments (ClttsPlan *self, ClttsTensor *x, guint span);
/* Fails the plan if it streams. Returns: TRUE if the plan has no error so far */
gboolean cltts_plan_expect_whole (ClttsPlan *self);
/* Returns: a second view of the memory of @tensor, which has no history of its own yet */
ClttsTensor *cltts_plan_alias (ClttsPlan *self, const ClttsTensor *tensor);

/* Declares that each position of @y reads @x (nullable) up to @back positions earlier. In a plan
 * that streams, @x then keeps enough history for that. */
void cltts_plan_reads (ClttsPlan *self, const ClttsTensor *y, ClttsTensor *x, guint back);
