#include "gst/lib/elements/audio/gstclttscue.h"

#include "gst/lib/elements/common/gstclttscuebuffer.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"

#define GST_CAT_DEFAULT gst_cltts_audio_debug

GstClttsCue *
gst_cltts_cue_new (GstClttsItem *item)
{
  GstClttsCue *self;

  g_return_val_if_fail (item->kind == GST_CLTTS_ITEM_CUE, NULL);

  self = g_new0 (GstClttsCue, 1);
  self->item = item;
  return self;
}

void
gst_cltts_cue_free (GstClttsCue *self)
{
  gst_cltts_item_free (self->item);
  g_free (self);
}

static gboolean
has_overflow (const GstClttsCue *self, GstClttsOverflow overflow)
{
  return self->item->config->overflow == overflow;
}

gboolean
gst_cltts_cue_may_be_mixed (const GstClttsCue *self)
{
  return has_overflow (self, GST_CLTTS_OVERFLOW_CLIP) ||
      has_overflow (self, GST_CLTTS_OVERFLOW_OVERLAP);
}

static gboolean
may_be_compressed (const GstClttsCue *self)
{
  return has_overflow (self, GST_CLTTS_OVERFLOW_COMPRESS) ||
      has_overflow (self, GST_CLTTS_OVERFLOW_FIT);
}

gboolean
gst_cltts_cue_needs_length (const GstClttsCue *self)
{
  return may_be_compressed (self) || self->item->parts;
}

gboolean
gst_cltts_cue_may_use_free_time (const GstClttsCue *self)
{
  return has_overflow (self, GST_CLTTS_OVERFLOW_COMPRESS);
}

GstClockTime
gst_cltts_cue_get_deadline (const GstClttsCue *self)
{
  return self->item->end + self->item->config->max_overflow * GST_MSECOND;
}

guint64
gst_cltts_cue_choose_start (GstClttsCue *self, GstClttsOutput *output, gboolean is_out_of_order)
{
  const GstClttsTimeline *timeline = gst_cltts_output_get_timeline (output);
  guint64 wanted = gst_cltts_timeline_to_position (timeline, self->item->start), start;

  if (!gst_cltts_cue_may_be_mixed (self) || self->is_continued)
    wanted = MAX (wanted, gst_cltts_output_get_end (output));
  start = MAX (wanted, gst_cltts_timeline_get_position (timeline));

  /* To wait for earlier speech is what the user chose, so that alone does not count as late. */
  self->lateness = 0;
  if (!self->is_continued && (start > wanted || is_out_of_order))
    self->lateness = gst_cltts_timeline_to_time (timeline, start) - self->item->start;
  return start;
}

void
gst_cltts_cue_fit (const GstClttsCue *self, GstElement *element, guint64 length, guint64 room,
    GstClttsPlacement *placement)
{
  gdouble needed = (gdouble) length / (gdouble) room, most = self->item->config->max_compression;

  placement->may_clip = has_overflow (self, GST_CLTTS_OVERFLOW_CLIP) ||
      (has_overflow (self, GST_CLTTS_OVERFLOW_FIT) && needed > most);
  if (placement->may_clip)
    placement->max_length = room;
  if (!may_be_compressed (self) || length <= room)
    return;

  placement->compression = MIN (needed, most);
  /* Each of its utterances is rounded to a sample, and those errors could add up. */
  if (needed <= most)
    placement->max_length = room;
  GST_INFO_OBJECT (element, "cue %" G_GUINT64_FORMAT " needs a compression of %.2f, and gets %.2f",
      self->item->id, needed, placement->compression);
}

void
gst_cltts_cue_follow_parts (const GstClttsCue *self, GstClttsSpeech *speech,
    const GstClttsTimeline *timeline, guint64 end, GstClttsPlacement *placement)
{
  const GArray *parts = self->item->parts;
  gint64 start = (gint64) placement->start;

  if (!parts || self->is_continued || !self->is_last_part)
    return;
  for (guint i = 0; i < parts->len; i++) {
    const GstClttsCuePart *part = &g_array_index (parts, GstClttsCuePart, i);

    gst_cltts_speech_pin (speech, part->offset,
        (gint64) gst_cltts_timeline_to_position (timeline, part->running_time) - start);
  }
  gst_cltts_speech_pin (speech, G_MAXUINT64,
      (gint64) gst_cltts_timeline_to_position (timeline, self->item->end) - start);
  gst_cltts_speech_warp (speech, end - MIN (end, placement->start),
      may_be_compressed (self) ? self->item->config->max_compression : 1, placement);
}

void
gst_cltts_cue_warn_of_losses (
    const GstClttsCue *self, GstElement *element, const GstClttsSpeech *speech, const gchar *remedy)
{
  const gchar *content = gst_cltts_speech_get_content (speech);

  if (self->lateness > 0 && *content)
    gst_cltts_warn_setting (element, remedy ? NULL : "latency",
        "The cue \"%s\" starts %" G_GUINT64_FORMAT " ms late. %s", content,
        (self->lateness + GST_MSECOND - 1) / GST_MSECOND,
        remedy ? remedy : "Raise the latency, or choose a faster model.");
  if (has_overflow (self, GST_CLTTS_OVERFLOW_FIT) && gst_cltts_speech_was_clipped (speech))
    gst_cltts_warn_setting (element, "max-compression",
        "The speech of \"%s\" does not fit its cue even when sped up, and was clipped. Shorten the "
        "text, lengthen the cue, or allow more compression.",
        content);
  else if (gst_cltts_speech_was_clipped (speech))
    gst_cltts_warn_setting (element, "overflow",
        "The speech of \"%s\" is longer than its cue, and was clipped. Choose compress, or allow "
        "more overflow.",
        content);
}
