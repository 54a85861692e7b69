/* What an op needs to add itself to a plan. Not for model code. */
#pragma once

#include "opencl/base/macros.h"
#include "opencl/plan/plan.h"

typedef struct _ClttsStorage ClttsStorage;

struct _ClttsTensor {
  ClttsView view; /* its offset is within the storage */
  ClttsStorage *storage;
  /* If the op that made it has measured it for an instance norm; see kernels/moments.h. */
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

/* A NULL tensor reaches the kernel with no channels, and a NULL buffer as one that it must not
 * read. Values are copied. */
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

/* For a launch that shares. */
#define CLTTS_TALLIES \
  { \
    CLTTS_ARG_TALLIES, NULL, 0 \
  }

#define CLTTS_MAX_ARGS 16

/* A launch as CLBlast's products: its result, which holds the bias already,
 * gains window[position + tap dilation] weights[tap] for each tap. */
typedef struct {
  const ClttsTensor *window;
  const ClttsBuffer *weights;
  guint taps;
  guint dilation;
} ClttsProducts;

typedef struct {
  guint64 least, most;
} ClttsPositions;

/* Zero means one, in every size. */
typedef struct {
  const gchar *kernel;  /* a static string */
  const gchar *defines; /* nullable */
  guint lanes;          /* work-items on the first axis */
  guint group[2];       /* the work-group; all zero for a light op's, ACROSS by GROUP */
  guint tile;           /* positions for each work-item */
  guint across;         /* the channels of a light op, which a GPU's lanes share */
  gboolean shares;      /* it has an item for each compute unit, which share its tasks */
  gboolean
      is_divisible; /* it can run in parts: by row.part if it shares, else by an offset on axis 1 */
  gboolean flat;    /* the positions of all rows make one axis */
  /* Each tile of positions is enqueued by itself, in order, so a tile can read the results of the
   * tile before it. The kernel finds its tile by get_global_id (1). */
  gboolean is_sequential;
  ClttsPositions only;    /* if set, it is left out of runs with other numbers of them */
  const gchar *shape;     /* interned: the name of its tuning, if it has any */
  ClttsProducts products; /* optional: tried first, in a run of one row */
  gdouble flops;          /* for each position, for the profile */
  gboolean has_integers;  /* its flops are products of 16-bit integers */
  guint64 weight_bytes;   /* that it reads, unless that is all of its first buffer */
  /* The kernel's arguments after PLAN. The first is a tensor: each run
   * launches enough work-groups for its positions. */
  ClttsArg args[CLTTS_MAX_ARGS];
} ClttsLaunch;

void cltts_plan_add_launch (ClttsPlan *self, const ClttsLaunch *launch);

/* The positions that a light op's work-item can take in step, to hide latencies.
 * A GPU has other work-items for that. */
guint cltts_plan_light_tile (ClttsPlan *self);

/* The most items that a work-group of @kernel may have. */
guint cltts_plan_get_group_limit (ClttsPlan *self, const gchar *kernel);
/* The work-items of @kernel that share a sum over one position's channels. */
guint cltts_plan_get_team (ClttsPlan *self, const gchar *kernel);

ClttsDevice *cltts_plan_device (ClttsPlan *self);
const ClttsPlanParams *cltts_plan_params (ClttsPlan *self);

/* Fails the plan unless @condition holds. Returns: whether the plan is sound */
gboolean cltts_plan_expect (ClttsPlan *self, gboolean condition, const gchar *what);

/* A temporary on the time axis of @like. */
ClttsTensor *cltts_plan_temporary (ClttsPlan *self, const ClttsView *like, guint channels);
/* Adds @positions to the end of each sequence on @axis. A run of a whole sequence needs room for
 * them. In a plan that streams, they come with the run that goes past the sequence's last frame. */
void cltts_plan_lengthen (ClttsPlan *self, ClttsView *axis, gint positions);
/* Gives @x a tensor for the moments of each @span of its positions, which its maker fills. */
void cltts_plan_add_moments (ClttsPlan *self, ClttsTensor *x, guint span);
/* Fails the plan if it streams. Returns: whether the plan is sound */
gboolean cltts_plan_expect_whole (ClttsPlan *self);
/* Another description of the storage of @tensor, with no history yet. */
ClttsTensor *cltts_plan_alias (ClttsPlan *self, const ClttsTensor *tensor);

/* States that to make a position of @y, a kernel reads @x (nullable) from
 * @back positions before it. @x keeps as much history as that takes. */
void cltts_plan_reads (ClttsPlan *self, const ClttsTensor *y, ClttsTensor *x, guint back);
