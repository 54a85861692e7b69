#include "gst/lib/jobs/acx.h"

#include <math.h>

#include "gst/lib/jobs/audio-writer.h"
#include "gst/lib/session-private.h"
#include "src/error.h"

/* The requirements. Levels are in dB, and times in seconds. */
#define RATE 44100
#define MIN_KILOBITS 192
#define MIN_RMS (-23)
#define MAX_RMS (-18)
#define MAX_PEAK (-3)
#define MAX_NOISE (-60)
#define MIN_HEAD 0.5
#define MIN_TAIL 1
#define MAX_SILENCE 5
#define MAX_SECONDS 7200

/* What we aim at. The margins are for the encoder, which lowers the level and raises peaks. */
#define SPEECH_RMS (-20)
#define LOWEST_RMS (-22)
#define CEILING (-3.7)
/* ACX has published both 0.5 to 1 s and 1 to 5 s. With the encoder's delay, this is 1 s. */
#define HEAD 0.98
#define TAIL 1.5
/* Gives -72 dB RMS after the filter in cltts_room_tone_add(). */
#define ROOM_TONE 2.6e-4f

/* -50 dB: a louder sample is speech. */
#define AUDIBLE 0.00316f
/* The noise floor is the RMS of the quietest such stretch. */
#define NOISE_WINDOW (RATE * 2 / 5)
#define DECODER \
  "mpegaudioparse ! mpg123audiodec ! audioconvert ! audio/x-raw,format=F32LE ! " \
  "appsink name=sink sync=false max-buffers=64"

gboolean
cltts_acx_choose_encoding (ClttsEncoding *encoding, GError **error)
{
  GstElement *decoder;

  if (!g_str_equal (encoding->format->name, "mp3"))
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "preset",
        "ACX takes only MP3. Write to a folder, or to a file that ends in .mp3.");
  if (encoding->rate && encoding->rate != RATE)
    return cltts_fail_setting (
        error, CLTTS_ERROR_INVALID_VALUE, "rate", "ACX takes only %d Hz. Give no rate.", RATE);
  if (encoding->kilobits && encoding->kilobits < MIN_KILOBITS)
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "bitrate",
        "ACX takes no less than %d kbit/s. Give more, or no bitrate.", MIN_KILOBITS);
  encoding->rate = RATE;
  encoding->kilobits = MAX (encoding->kilobits, MIN_KILOBITS);
  /* A missing decoder is found now, and not after the first chapter. */
  decoder = gst_cltts_parse_bin (DECODER, "gstreamer1.0-plugins-good", error);
  if (decoder)
    gst_object_unref (gst_object_ref_sink (decoder));
  return decoder != NULL;
}

void
cltts_acx_prepare (ClttsMaster *master)
{
  gsize n_quiet = 0, n_kept;
  gdouble share;

  /* The soft start of the first word stays, as a part of the head. */
  master->lead = (gsize) (HEAD * RATE);
  while (n_quiet < master->count && fabsf (master->samples[n_quiet]) < AUDIBLE)
    n_quiet++;
  n_kept = MIN (n_quiet, master->lead);
  master->lead -= n_kept;
  master->samples += n_quiet - n_kept;
  master->count -= n_quiet - n_kept;
  while (master->count > 0 && fabsf (master->samples[master->count - 1]) < AUDIBLE / 10)
    master->count--;
  master->tail = (gsize) (TAIL * RATE);

  /* The silences count towards the RMS. In a file of a few words they would make the speech much
   * louder than in the other files, so such a file stays at the low end of the range. */
  share = (gdouble) master->count / (gdouble) (master->lead + master->count + master->tail);
  master->target = MAX (SPEECH_RMS + 10 * log10 (share), LOWEST_RMS);
  master->is_rms = TRUE;
  master->ceiling = CEILING;
}

/* White noise through a low-pass filter, which sounds like a room and not like hiss. */
void
cltts_room_tone_add (ClttsRoomTone *self, GArray *samples)
{
  for (guint i = 0; i < samples->len; i++) {
    self->random = self->random * 1664525 + 1013904223;
    self->last = 0.8f * self->last + ROOM_TONE * ((gfloat) self->random / 0x1p31f - 1);
    g_array_index (samples, gfloat, i) += self->last;
  }
}

typedef struct {
  guint64 count, first_audible, last_audible;
  gdouble peak, squares;
  gdouble window_squares, least_window_squares;
} Figures;

static void
add_buffer (Figures *self, GstBuffer *buffer)
{
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return;
  for (gsize i = 0; i < map.size / sizeof (gfloat); i++) {
    gdouble size = fabsf (((const gfloat *) map.data)[i]);

    if (size >= AUDIBLE && self->peak < AUDIBLE)
      self->first_audible = self->count;
    if (size >= AUDIBLE)
      self->last_audible = self->count;
    self->peak = MAX (self->peak, size);
    self->squares += size * size;
    self->window_squares += size * size;
    if (++self->count % NOISE_WINDOW == 0) {
      self->least_window_squares = MIN (self->least_window_squares, self->window_squares);
      self->window_squares = 0;
    }
  }
  gst_buffer_unmap (buffer, &map);
}

static gboolean
decode (const gchar *path, Figures *figures, GError **error)
{
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  GstElement *decoder = gst_cltts_parse_bin (DECODER, "gstreamer1.0-plugins-good", error);
  g_autoptr (GstElement) sink = NULL;
  GstElement *source;
  gboolean ok = TRUE;

  if (!decoder)
    return FALSE;
  source = gst_element_factory_make_full ("filesrc", "location", path, NULL);
  gst_bin_add_many (GST_BIN (pipeline), source, decoder, NULL);
  gst_element_link (source, decoder);
  sink = gst_bin_get_by_name (GST_BIN (decoder), "sink");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  do {
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (GST_APP_SINK (sink), GST_SECOND);

    if (sample)
      add_buffer (figures, gst_sample_get_buffer (sample));
    ok = cltts_pipeline_check (pipeline, 0, error);
  } while (ok && !gst_app_sink_is_eos (GST_APP_SINK (sink)));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return ok;
}

static void
append_line (const Figures *figures, const gchar *name, GString *report, gboolean *passes)
{
  const struct {
    const gchar *label, *unit;
    gdouble value, least, most;
  } rows[] = {
    { "RMS", "dB", 10 * log10 (figures->squares / (gdouble) figures->count), MIN_RMS, MAX_RMS },
    { "peak", "dB", 20 * log10 (figures->peak), -HUGE_VAL, MAX_PEAK },
    { "noise floor", "dB", 10 * log10 (figures->least_window_squares * 5 / 2 / RATE), -HUGE_VAL,
        MAX_NOISE },
    { "head", "s", (gdouble) figures->first_audible / RATE, MIN_HEAD, MAX_SILENCE },
    { "tail", "s", (gdouble) (figures->count - figures->last_audible) / RATE, MIN_TAIL,
        MAX_SILENCE },
    { "length", "s", (gdouble) figures->count / RATE, 0, MAX_SECONDS },
  };

  g_string_append_printf (report, "%s:", name);
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    gboolean is_met = rows[i].value >= rows[i].least && rows[i].value <= rows[i].most;
    gchar number[G_ASCII_DTOSTR_BUF_SIZE];

    g_string_append_printf (report, "%s %s %s %s%s", i ? "," : "", rows[i].label,
        g_ascii_formatd (number, sizeof (number), "%.1f", rows[i].value), rows[i].unit,
        is_met ? "" : " (FAILS)");
    *passes &= is_met;
  }
  g_string_append_c (report, '\n');
}

gboolean
cltts_acx_measure (
    const gchar *path, const gchar *name, GString *report, gboolean *passes, GError **error)
{
  Figures figures = { .least_window_squares = HUGE_VAL };

  if (!decode (path, &figures, error))
    return FALSE;
  append_line (&figures, name, report, passes);
  return TRUE;
}
