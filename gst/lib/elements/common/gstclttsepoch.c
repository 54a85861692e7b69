#include "gst/lib/elements/common/gstclttsepoch.h"

#include "opencl/base/macros.h"

GstClttsEpoch *
gst_cltts_epoch_new (void)
{
  GstClttsEpoch *self = g_atomic_rc_box_new (GstClttsEpoch);

  *self = (GstClttsEpoch){ .cancellable = g_cancellable_new (), .stream = cltts_stream_new () };
  return self;
}

static void
epoch_clear (GstClttsEpoch *self)
{
  g_object_unref (self->cancellable);
  cltts_stream_unref (self->stream);
}

CLTTS_DEFINE_REF_COUNTING (GstClttsEpoch, gst_cltts_epoch, epoch_clear)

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
