#include "gst/lib/elements/common/gstclttsepoch.h"

GstClttsEpoch *
gst_cltts_epoch_new (void)
{
  GstClttsEpoch *self = g_atomic_rc_box_new (GstClttsEpoch);

  *self = (GstClttsEpoch){ .cancellable = g_cancellable_new (), .stream = cltts_stream_new () };
  return self;
}

GstClttsEpoch *
gst_cltts_epoch_ref (GstClttsEpoch *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
epoch_clear (gpointer data)
{
  GstClttsEpoch *self = data;

  g_object_unref (self->cancellable);
  cltts_stream_unref (self->stream);
}

void
gst_cltts_epoch_unref (GstClttsEpoch *self)
{
  g_atomic_rc_box_release_full (self, epoch_clear);
}

void
gst_cltts_epoch_replace (GstClttsEpoch **place, GstClttsEpoch *epoch)
{
  GstClttsEpoch *old = *place;

  *place = epoch ? gst_cltts_epoch_ref (epoch) : NULL;
  g_clear_pointer (&old, gst_cltts_epoch_unref);
}

gboolean
gst_cltts_epoch_is_cancelled (const GstClttsEpoch *self)
{
  return self && g_cancellable_is_cancelled (self->cancellable);
}
