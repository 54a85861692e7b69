#include "gst/lib/media/gstclttsseek.h"

#include "gst/lib/elements/common/gstclttsconfig.h"

GstFormat
gst_cltts_get_chapter_format (void)
{
  return gst_format_register ("chapter", "Chapter");
}

static gboolean
is_known (GstFormat format)
{
  return format == GST_FORMAT_TIME || format == gst_cltts_get_chapter_format ();
}

void
gst_cltts_seek_init (GstClttsSeek *self, guint64 offset)
{
  *self = (GstClttsSeek){
    .start = { .format = offset ? GST_FORMAT_DEFAULT : GST_FORMAT_TIME,
        .type = GST_SEEK_TYPE_SET,
        .value = (gint64) MIN (offset, G_MAXINT64) },
    .rate = 1,
    .seqnum = gst_util_seqnum_next (),
  };
}

static gboolean
parse_toc_select (GstClttsSeek *self, GstEvent *event)
{
  g_autofree gchar *uid = NULL;
  gint64 number;

  gst_event_parse_toc_select (event, &uid);
  if (!g_ascii_string_to_signed (uid, 10, 1, G_MAXINT, &number, NULL))
    return FALSE;
  self->start = (GstClttsPlace){ gst_cltts_get_chapter_format (), GST_SEEK_TYPE_SET, number - 1 };
  self->flags = GST_SEEK_FLAG_FLUSH;
  return TRUE;
}

gboolean
gst_cltts_seek_parse (GstClttsSeek *self, GstEvent *event, gint64 position)
{
  GstClttsPlace start, stop;

  self->seqnum = gst_event_get_seqnum (event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_TOC_SELECT)
    return parse_toc_select (self, event);
  gst_event_parse_seek (event, &self->rate, &start.format, &self->flags, &start.type, &start.value,
      &stop.type, &stop.value);
  stop.format = start.format;
  self->start = start.type == GST_SEEK_TYPE_NONE
      ? (GstClttsPlace){ GST_FORMAT_TIME, GST_SEEK_TYPE_SET, position }
      : start;
  if (stop.type != GST_SEEK_TYPE_NONE)
    self->stop = stop.type == GST_SEEK_TYPE_SET && stop.value < 0 ? (GstClttsPlace){ 0 } : stop;
  return is_known (start.format) && self->rate >= GST_CLTTS_MIN_SPEED &&
      self->rate <= GST_CLTTS_MAX_SPEED;
}

/* @format: a known one */
static gint64
get_duration (const GstClttsTimetable *timetable, GstFormat format)
{
  return format == GST_FORMAT_TIME ? (gint64) timetable->duration : timetable->chapter_times->len;
}

/* @format: a known one */
static gint64
from_time (const GstClttsTimetable *timetable, GstFormat format, GstClockTime time)
{
  return format == GST_FORMAT_TIME ? (gint64) time
                                   : gst_cltts_timetable_find_chapter (timetable, time);
}

static GstClockTime
to_time (const GstClttsTimetable *timetable, const GstClttsPlace *place)
{
  gint64 end = get_duration (timetable, place->format);
  gint64 value = place->type == GST_SEEK_TYPE_END ? end + MIN (place->value, 0) : place->value;

  value = MAX (value, 0);
  if (place->format == GST_FORMAT_DEFAULT)
    return gst_cltts_timetable_get (timetable, gst_cltts_timetable_find_offset (timetable, value))
        .time;
  if (value >= end)
    return timetable->duration;
  return place->format == GST_FORMAT_TIME
      ? (GstClockTime) value
      : g_array_index (timetable->chapter_times, GstClockTime, value);
}

GstClockTime
gst_cltts_seek_find_start (const GstClttsSeek *self, const GstClttsTimetable *timetable)
{
  GstClockTime time = to_time (timetable, &self->start);
  guint index = gst_cltts_timetable_find_time (timetable, time);
  GstClockTime before = gst_cltts_timetable_get (timetable, index).time;
  GstClockTime after = gst_cltts_timetable_get (timetable, index + 1).time;

  if (time <= before || time == after)
    return time;
  if ((self->flags & GST_SEEK_FLAG_SNAP_NEAREST) == GST_SEEK_FLAG_SNAP_NEAREST)
    return time - before <= after - time ? before : after;
  return self->flags & GST_SEEK_FLAG_SNAP_AFTER ? after : before;
}

GstClockTime
gst_cltts_seek_find_stop (const GstClttsSeek *self, const GstClttsTimetable *timetable)
{
  return self->stop.type == GST_SEEK_TYPE_NONE ? GST_CLOCK_TIME_NONE
                                               : to_time (timetable, &self->stop);
}

static gboolean
convert (const GstClttsTimetable *timetable, GstQuery *query)
{
  GstClttsPlace from = { .type = GST_SEEK_TYPE_SET };
  GstFormat to;

  gst_query_parse_convert (query, &from.format, &from.value, &to, NULL);
  if (!is_known (from.format) || !is_known (to))
    return FALSE;
  gst_query_set_convert (
      query, from.format, from.value, to, from_time (timetable, to, to_time (timetable, &from)));
  return TRUE;
}

gboolean
gst_cltts_seek_answer (const GstClttsSeek *self, const GstClttsTimetable *timetable,
    GstClockTime position, GstQuery *query)
{
  GstFormat format;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_POSITION:
      gst_query_parse_position (query, &format, NULL);
      if (is_known (format))
        gst_query_set_position (query, format, from_time (timetable, format, position));
      return is_known (format);
    case GST_QUERY_DURATION:
      gst_query_parse_duration (query, &format, NULL);
      if (is_known (format))
        gst_query_set_duration (query, format, get_duration (timetable, format));
      return is_known (format);
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
      gst_query_set_seeking (query, format, is_known (format), 0,
          is_known (format) ? get_duration (timetable, format) : -1);
      return TRUE;
    case GST_QUERY_SEGMENT:
      gst_query_set_segment (query, self->rate, GST_FORMAT_TIME,
          (gint64) gst_cltts_seek_find_start (self, timetable),
          (gint64) MIN (gst_cltts_seek_find_stop (self, timetable), timetable->duration));
      return TRUE;
    default:
      return convert (timetable, query);
  }
}
