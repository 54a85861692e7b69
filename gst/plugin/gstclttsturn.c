#include "gst/plugin/gstclttsturn.h"

GstClttsTurn *
gst_cltts_turn_new (void)
{
  GstClttsTurn *self = g_atomic_rc_box_new (GstClttsTurn);

  *self = (GstClttsTurn){ g_cancellable_new (), cltts_stream_new () };
  return self;
}

GstClttsTurn *
gst_cltts_turn_ref (GstClttsTurn *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
turn_clear (gpointer data)
{
  GstClttsTurn *self = data;

  g_object_unref (self->cancellable);
  cltts_stream_unref (self->stream);
}

void
gst_cltts_turn_unref (GstClttsTurn *self)
{
  g_atomic_rc_box_release_full (self, turn_clear);
}

void
gst_cltts_turn_replace (GstClttsTurn **place, GstClttsTurn *turn)
{
  GstClttsTurn *old = *place;

  *place = turn ? gst_cltts_turn_ref (turn) : NULL;
  g_clear_pointer (&old, gst_cltts_turn_unref);
}

gboolean
gst_cltts_turn_is_cancelled (const GstClttsTurn *self)
{
  return self && g_cancellable_is_cancelled (self->cancellable);
}
