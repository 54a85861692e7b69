/* The bounded queue from the text side of cltts to its audio side. All calls are thread-safe. */
#pragma once

#include "gst/lib/elements/common/gstclttsconfig.h"
#include "gst/lib/elements/common/gstclttsepoch.h"
#include "src/audio/leveller.h"
#include "src/engine/utterance.h"

typedef enum {
  GST_CLTTS_ITEM_MODEL,   /* a model to wait for, before the rest is played */
  GST_CLTTS_ITEM_EVENT,   /* a serialized event */
  GST_CLTTS_ITEM_DRAIN,   /* a DRAIN query */
  GST_CLTTS_ITEM_ERROR,   /* an error, posted after the speech before it */
  GST_CLTTS_ITEM_SPEECH,  /* an utterance */
  GST_CLTTS_ITEM_SILENCE, /* marks, or a break that the text asks for */
  GST_CLTTS_ITEM_CUE,     /* the start of a cue, whose items follow */
  GST_CLTTS_ITEM_END,     /* the end of a cue or a message */
  GST_CLTTS_ITEM_NOTICE,  /* a bus message, posted after the speech before it */
} GstClttsItemKind;

/* What is to be done to an utterance's audio. */
typedef struct {
  ClttsVoiceLevel *level; /* NULL unless "loudness" is set; only the audio side uses it */
  gboolean teaches_level; /* the utterance is measured, to refine @level */
  gdouble volume;
  gdouble pitch; /* in semitones */
} GstClttsSound;

/* An item owns its fields. Each comment names the kinds that use the field. */
typedef struct {
  GstClttsItemKind kind;
  GstClttsEpoch *epoch; /* NULL if an interruption does not drop the item */
  guint64 id;

  ClttsEngine *engine;  /* MODEL; nullable in tests */
  guint sample_rate;    /* MODEL */
  GstEvent *event;      /* EVENT */
  GstPromise *drained;  /* DRAIN; it expires if the item is dropped */
  GError *error;        /* ERROR */
  GstStructure *notice; /* NOTICE */

  ClttsUtterance *utterance; /* SPEECH */
  gchar *voice;              /* SPEECH: a name for its voice */
  GstClttsSound sound;       /* SPEECH */
  gboolean is_muted;       /* SPEECH before "start-offset", which is made only to shape its voice */
  gboolean wants_phonemes; /* SPEECH: "phoneme-times" is set */
  ClttsText *written;      /* SPEECH: its sentence as it was written */
  GstBufferList *metas;    /* SPEECH: empty buffers with the metas of its text; nullable */
  GArray *marks;           /* SPEECH and SILENCE: ClttsNote */
  GstClockTime pause;      /* before SPEECH, or the length of SILENCE */

  GstClockTime start;     /* CUE: a running time */
  GstClockTime end;       /* the same for a CUE, and what a GAP or SEGMENT event reaches */
  GstClttsConfig *config; /* CUE */
  GArray *parts;          /* CUE: GstClttsCuePart; NULL unless it was joined from several */

  gint64 queued_at; /* the queue sets it */
} GstClttsItem;

void gst_cltts_item_free (GstClttsItem *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsItem, gst_cltts_item_free)

typedef struct _GstClttsQueue GstClttsQueue;

/* A new queue is stopped. */
GstClttsQueue *gst_cltts_queue_new (void);
void gst_cltts_queue_free (GstClttsQueue *self);

void gst_cltts_queue_start (GstClttsQueue *self);
/* Drops all items and wakes both sides, whose calls then fail. */
void gst_cltts_queue_stop (GstClttsQueue *self);
/* Returns: (transfer full): cancelled by the next stop, or by the last if stopped */
GCancellable *gst_cltts_queue_get_cancellable (GstClttsQueue *self);
/* Drops the items of a cancelled @epoch, and ends its work. */
void gst_cltts_queue_drop_epoch (GstClttsQueue *self, GstClttsEpoch *epoch);

/* Waits for room, then takes the fields of @item and submits its utterance.
 * Returns: FALSE if the queue has stopped, or the item's epoch is cancelled */
gboolean gst_cltts_queue_push (GstClttsQueue *self, const GstClttsItem *item);
/* Queues @error (transfer full), unless the error is only a cancellation. Then waits until the
 * queue stops, so that our error is on the bus before upstream reports a flow error. */
void gst_cltts_queue_fail (GstClttsQueue *self, GError *error);

/* With @may_wait, waits until there is an item or @epoch (nullable) is cancelled.
 * @item: (out) (transfer full) (nullable). Returns: FALSE once stopped */
gboolean gst_cltts_queue_pop (
    GstClttsQueue *self, gboolean may_wait, GstClttsEpoch *epoch, GstClttsItem **item);
/* Waits until the monotonic time @until. Returns: FALSE once stopped */
gboolean gst_cltts_queue_sleep (GstClttsQueue *self, gint64 until);
