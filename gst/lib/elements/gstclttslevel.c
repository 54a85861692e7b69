/**
 * SECTION:element-clttslevel
 * @title: clttslevel
 *
 * Passes audio through, and posts its level in the messages of #level, computed
 * on the OpenCL device that it shares with #cltts.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 -m audiotestsrc num-buffers=20 ! clttslevel ! fakesink
 * ]|
 */

/* The messages of `level` hold GValueArrays. */
#define GLIB_DISABLE_DEPRECATION_WARNINGS

#include <gst/audio/audio.h>
#include <math.h>

#include "gst/lib/elements/common/gstclttscontext.h"
#include "gst/lib/elements/common/gstclttsfields.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/gstclttselements.h"
#include "opencl/check/checks.h"
#include "opencl/ops/fold.h"

#define GST_CAT_DEFAULT gst_cltts_level_debug

#define CAPS \
  "audio/x-raw, format = (string) { F32LE, S16LE }, rate = (int) [ 1, MAX ], " \
  "channels = (int) [ 1, 64 ], layout = (string) interleaved"

/* A longer piece of audio is folded on the host. */
#define DEVICE_BYTES ((gsize) 1 << 18)

/* As in `level`: the floor of its decibels, and how its held peak decays. */
#define EPSILON 1e-35
#define PEAK_HOLD_SECONDS 0.3
#define PEAK_FALL_DB_PER_SECOND 10
#define FIELD(name) G_STRUCT_OFFSET (GstClttsLevel, name)

typedef struct {
  gdouble decibels;
  gdouble age; /* in seconds */
} HeldPeak;

G_DECLARE_FINAL_TYPE (GstClttsLevel, gst_cltts_level, GST, CLTTS_LEVEL, GstBaseTransform)

struct _GstClttsLevel {
  GstBaseTransform parent;

  /* Under the object lock. */
  guint64 interval;
  gboolean post_messages;
  gchar *device_choice;
  ClttsDevice *device;

  /* The streaming thread's. */
  GstAudioInfo info;
  ClttsFold *fold;
  HeldPeak *held;
  GstClockTime timestamp; /* of the interval under way */
  guint64 frames;
};

enum { PROP_DEVICE_NAME = sizeof (struct _GstClttsLevel), PROP_STATS };

G_DEFINE_TYPE (GstClttsLevel, gst_cltts_level, GST_TYPE_BASE_TRANSFORM);
GST_ELEMENT_REGISTER_DEFINE (clttslevel, "clttslevel", GST_RANK_NONE, gst_cltts_level_get_type ());

static gboolean
report (GstClttsLevel *self, const GError *error)
{
  gst_cltts_post_error (GST_ELEMENT (self), GST_MESSAGE_ERROR, error);
  return FALSE;
}

static gdouble
to_decibels (gdouble power)
{
  return 10 * log10 (power + EPSILON);
}

static gdouble
decay (HeldPeak *held, gdouble peak, gdouble seconds)
{
  gdouble fallen;

  held->age += seconds;
  fallen = held->decibels - PEAK_FALL_DB_PER_SECOND * MAX (held->age - PEAK_HOLD_SECONDS, 0);
  if (peak >= fallen)
    *held = (HeldPeak){ .decibels = peak, .age = 0 };
  return MAX (peak, fallen);
}

static void
add_levels (GstClttsLevel *self, GstStructure *message, const ClttsFoldStats *channels)
{
  static const gchar *const names[] = { "rms", "peak", "decay", "mean", "deviation" };
  gdouble full = GST_AUDIO_INFO_IS_FLOAT (&self->info) ? 1 : 32768.0 * 32768.0;
  GValueArray *arrays[G_N_ELEMENTS (names)];

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    arrays[i] = g_value_array_new (self->info.channels);
  for (gint c = 0; c < self->info.channels; c++) {
    const ClttsFoldStats *s = &channels[c];
    gdouble peak = to_decibels (pow (MAX (s->max, -s->min), 2) / full);
    gdouble levels[] = { to_decibels ((s->variance + s->mean * s->mean) / full), peak,
      decay (&self->held[c], peak, (gdouble) self->frames / self->info.rate),
      to_decibels (s->mean * s->mean / full), to_decibels (s->variance / full) };

    for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
      GValue value = G_VALUE_INIT;

      g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), levels[i]);
      g_value_array_append (arrays[i], &value);
    }
  }
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    gst_structure_set (message, names[i], G_TYPE_VALUE_ARRAY, arrays[i], NULL);
    g_value_array_free (arrays[i]);
  }
}

/* @may_post: FALSE to drop the interval's result */
static gboolean
end_interval (GstClttsLevel *self, gboolean may_post)
{
  const GstSegment *segment = &GST_BASE_TRANSFORM (self)->segment;
  g_autoptr (GError) error = NULL;
  const ClttsFoldResult *result = self->frames > 0 ? cltts_fold_finish (self->fold, &error) : NULL;
  GstClockTime duration = result ? GST_FRAMES_TO_CLOCK_TIME (self->frames, self->info.rate) : 0;
  gboolean posts;

  g_object_get (self, "post-messages", &posts, NULL);
  if (result && may_post && posts) {
    gboolean timed = segment->format == GST_FORMAT_TIME;
    GstClockTime stream_time = timed
        ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, self->timestamp)
        : GST_CLOCK_TIME_NONE;
    GstStructure *message = gst_structure_new ("level", "endtime", GST_TYPE_CLOCK_TIME,
        GST_CLOCK_TIME_IS_VALID (stream_time) ? stream_time + duration : GST_CLOCK_TIME_NONE,
        "timestamp", G_TYPE_UINT64, self->timestamp, "stream-time", G_TYPE_UINT64, stream_time,
        "running-time", G_TYPE_UINT64,
        timed ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, self->timestamp)
              : GST_CLOCK_TIME_NONE,
        "duration", G_TYPE_UINT64, duration, "route", G_TYPE_STRING,
        cltts_route_name (result->used), "route-asked", G_TYPE_STRING,
        cltts_route_name (result->asked), "route-reason", G_TYPE_STRING,
        result->reason ? result->reason : "", NULL);

    GST_LOG_OBJECT (self, "%" G_GUINT64_FORMAT " frames by the route %s", self->frames,
        cltts_route_name (result->used));
    add_levels (self, message, result->channels);
    gst_cltts_post (GST_ELEMENT (self), message);
  }
  if (GST_CLOCK_TIME_IS_VALID (self->timestamp))
    self->timestamp += duration;
  self->frames = 0;
  return !error || report (self, error);
}

static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstClttsLevel *self = GST_CLTTS_LEVEL (base);
  gsize frame_size = self->info.bpf, n_frames = gst_buffer_get_size (buffer) / frame_size;
  guint64 interval;

  g_object_get (self, "interval", &interval, NULL);
  interval = MAX (GST_CLOCK_TIME_TO_FRAMES (interval, self->info.rate), 1);
  if (GST_BUFFER_IS_DISCONT (buffer) && !end_interval (self, TRUE))
    return GST_FLOW_ERROR;
  if (GST_BUFFER_IS_DISCONT (buffer) || !GST_CLOCK_TIME_IS_VALID (self->timestamp))
    self->timestamp = GST_BUFFER_PTS (buffer);

  for (gsize done = 0, count; done < n_frames; done += count) {
    gpointer data;
    gsize size;

    count = MIN (n_frames - done, interval - MIN (interval - 1, self->frames));
    gst_buffer_extract_dup (buffer, done * frame_size, count * frame_size, &data, &size);
    cltts_fold_push (self->fold, g_bytes_new_take (data, size));
    self->frames += count;
    if (self->frames >= interval && !end_interval (self, TRUE))
      return GST_FLOW_ERROR;
  }
  return GST_FLOW_OK;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstClttsLevel *self = GST_CLTTS_LEVEL (base);

  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS || GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    end_interval (self, GST_EVENT_TYPE (event) == GST_EVENT_EOS);
    self->timestamp = GST_CLOCK_TIME_NONE;
  }
  return GST_BASE_TRANSFORM_CLASS (gst_cltts_level_parent_class)->sink_event (base, event);
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in, GstCaps *out)
{
  GstClttsLevel *self = GST_CLTTS_LEVEL (base);
  g_autoptr (GError) error = NULL;

  if (!end_interval (self, TRUE) || !gst_audio_info_from_caps (&self->info, in))
    return FALSE;
  GST_INFO_OBJECT (self, "measuring %" GST_PTR_FORMAT " on %s", in, self->device->info.name);
  self->held = g_renew (HeldPeak, self->held, self->info.channels);
  for (gint c = 0; c < self->info.channels; c++)
    self->held[c] = (HeldPeak){ .decibels = to_decibels (0), .age = 0 };

  g_clear_pointer (&self->fold, cltts_fold_free);
  self->fold = cltts_fold_new (self->device,
      &(ClttsFoldParams){
          .format = GST_AUDIO_INFO_IS_FLOAT (&self->info) ? CLTTS_FOLD_F32 : CLTTS_FOLD_S16,
          .channels = self->info.channels,
          .max_device_bytes = DEVICE_BYTES,
          .never_waits = TRUE },
      &error);
  return self->fold || report (self, error);
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  return gst_cltts_context_answer (GST_ELEMENT (base), query) ||
      GST_BASE_TRANSFORM_CLASS (gst_cltts_level_parent_class)->query (base, direction, query);
}

static gboolean
start (GstBaseTransform *base)
{
  GstClttsLevel *self = GST_CLTTS_LEVEL (base);
  g_autofree gchar *property = NULL;
  g_autofree gchar *choice = NULL;
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free);
  g_autoptr (GError) error = NULL;
  ClttsDevice *device;

  g_object_get (self, "device", &property, NULL);
  gst_cltts_context_request (GST_ELEMENT (self), base->srcpad, base->sinkpad);
  choice = gst_cltts_context_get (GST_ELEMENT (self), "device", property);
  device = cltts_checks_find_device (choice, "fold", warnings, &error);
  for (guint i = 0; i < warnings->len; i++)
    gst_cltts_post_error (GST_ELEMENT (self), GST_MESSAGE_WARNING, warnings->pdata[i]);

  GST_OBJECT_LOCK (self);
  self->device = device;
  GST_OBJECT_UNLOCK (self);
  self->timestamp = GST_CLOCK_TIME_NONE;
  self->frames = 0;
  return device || report (self, error);
}

static gboolean
stop (GstBaseTransform *base)
{
  GstClttsLevel *self = GST_CLTTS_LEVEL (base);
  G_GNUC_UNUSED g_autoptr (ClttsDevice) device = NULL;

  g_clear_pointer (&self->fold, cltts_fold_free);
  g_clear_pointer (&self->held, g_free);
  GST_OBJECT_LOCK (self);
  device = g_steal_pointer (&self->device);
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClttsLevel *self = GST_CLTTS_LEVEL (object);
  g_autofree gchar *name = NULL;

  GST_OBJECT_LOCK (self);
  name = g_strdup (self->device ? self->device->info.name : NULL);
  GST_OBJECT_UNLOCK (self);
  if (id == PROP_STATS)
    g_value_take_boxed (value, gst_cltts_new_stats (name));
  else if (id == PROP_DEVICE_NAME)
    g_value_set_string (value, name);
  else
    gst_cltts_fields_get_property (object, id, value, pspec);
}

static void
gst_cltts_level_class_init (GstClttsLevelClass *klass)
{
  const GParamFlags writable = G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS,
                    readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_caps_from_string (CAPS);
  const GstClttsField fields[] = {
    { FIELD (interval),
        g_param_spec_uint64 ("interval", "Interval", "The time between messages, in ns", 1,
            G_MAXUINT64, 100 * GST_MSECOND, writable | GST_PARAM_MUTABLE_PLAYING) },
    { FIELD (post_messages),
        g_param_spec_boolean ("post-messages", "Post messages",
            "Whether to post a message for each interval", TRUE,
            writable | GST_PARAM_MUTABLE_PLAYING) },
    { FIELD (device_choice),
        g_param_spec_string ("device", "Device", "The OpenCL device, as for cltts", "auto",
            writable | GST_PARAM_MUTABLE_READY) },
    { PROP_DEVICE_NAME,
        g_param_spec_string (
            "device-name", "Device name", "The OpenCL device in use", NULL, readable) },
    { PROP_STATS,
        g_param_spec_boxed ("stats", "Statistics", "Diagnostic counters of the process",
            GST_TYPE_STRUCTURE, readable) },
  };

  gst_cltts_fields_install (object_class, fields, G_N_ELEMENTS (fields));
  object_class->get_property = get_property;

  base_class->start = start;
  base_class->stop = stop;
  base_class->set_caps = set_caps;
  base_class->query = query;
  base_class->sink_event = sink_event;
  base_class->transform_ip = transform_ip;
  base_class->passthrough_on_same_caps = TRUE;

  gst_element_class_add_pad_template (
      element_class, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (
      element_class, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  gst_element_class_set_static_metadata (element_class, "OpenCL audio level",
      "Filter/Analyzer/Audio", "Posts peak, RMS, mean and deviation, computed on an OpenCL device",
      "The gst-cltts contributors");
}

static void
gst_cltts_level_init (GstClttsLevel *self)
{
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
}
