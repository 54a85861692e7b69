/* The timeline, the stage and the stretcher, on signals whose results are known in closed form. */
#include <math.h>

#include "gst/lib/elements/audio/gstclttsstage.h"
#include "gst/lib/elements/audio/gstclttsstretcher.h"
#include "gst/lib/elements/audio/gstclttstimeline.h"
#include "gst/lib/elements/common/gstclttslog.h"

#define RATE 16000
#define PITCH 110

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsTimeline, gst_cltts_timeline_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsStage, gst_cltts_stage_free)

static GstClttsTimeline *
new_timeline (GstAudioFormat format)
{
  GstAudioInfo info;

  gst_audio_info_set_format (&info, format, 3000, 1, NULL);
  return gst_cltts_timeline_new (&info, GST_SECOND, GST_MSECOND);
}

static GArray *
new_floats (const gfloat *samples, gsize count)
{
  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (gfloat)), samples, count);
}

static void
place (GstClttsTimeline *timeline, guint64 position, const gfloat *samples, gsize count)
{
  g_autoptr (GArray) audio = new_floats (samples, count);

  g_assert_cmpuint (gst_cltts_timeline_place (timeline, position, audio), ==, position + count);
}

/* @buffer: (transfer full) */
static void
assert_buffer (GstBuffer *buffer, GstClockTime pts, gboolean is_gap, gconstpointer data, gsize size)
{
  g_assert_cmpuint (GST_BUFFER_PTS (buffer), ==, pts);
  g_assert_cmpint (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP), ==, is_gap);
  g_assert_cmpuint (gst_buffer_get_size (buffer), ==, size);
  g_assert_cmpint (gst_buffer_memcmp (buffer, 0, data, size), ==, 0);
  gst_buffer_unref (buffer);
}

static void
test_timeline_mixes_and_holds (void)
{
  g_autoptr (GstClttsTimeline) timeline = new_timeline (GST_AUDIO_FORMAT_F32);
  const gfloat zeros[3] = { 0 };

  assert_buffer (gst_cltts_timeline_pull (timeline, 2), 1000000000, TRUE, zeros, 8);
  place (timeline, 2, (gfloat[]){ 1, 2, 3, 4 }, 4);
  place (timeline, 4, (gfloat[]){ 10, 20, 30 }, 3);
  assert_buffer (
      gst_cltts_timeline_pull (timeline, 99), 1000666667, FALSE, (gfloat[]){ 1, 2, 13 }, 12);
  assert_buffer (gst_cltts_timeline_hold (timeline), 1001666667, TRUE, zeros, 12);
  assert_buffer (
      gst_cltts_timeline_pull (timeline, 99), 1002666667, FALSE, (gfloat[]){ 24, 30 }, 8);
  g_assert_true (gst_cltts_timeline_is_silent (timeline));
  g_assert_cmpuint (gst_cltts_timeline_to_position (timeline, 2 * GST_SECOND), ==, 2997);
}

static void
test_timeline_fades_and_clips (void)
{
  g_autoptr (GstClttsTimeline) timeline = new_timeline (GST_AUDIO_FORMAT_S16);

  place (timeline, 0, (gfloat[]){ 2, -2, 0.5f, 1, 1, 1, 1 }, 7);
  assert_buffer (gst_cltts_timeline_pull (timeline, 99), GST_SECOND, FALSE,
      (gint16[]){ 32767, -32768, 16384 }, 6);
  gst_cltts_timeline_fade (timeline, 2);
  assert_buffer (
      gst_cltts_timeline_pull (timeline, 99), 1001000000, FALSE, (gint16[]){ 16384, 0 }, 4);
  g_assert_true (gst_cltts_timeline_is_silent (timeline));
}

/* One second of a tone of @amplitude, through a stage in pieces of @piece samples. */
static GArray *
process_tone (GstClttsStageParams params, gdouble amplitude, guint piece, gboolean *has_cut)
{
  g_autofree gfloat *tone = g_new (gfloat, RATE);
  GArray *all = g_array_new (FALSE, FALSE, sizeof (gfloat));
  g_autoptr (GstClttsStage) stage = NULL;

  params.model_rate = RATE;
  stage = gst_cltts_stage_new (&params);
  for (guint i = 0; i < RATE; i++)
    tone[i] = (gfloat) (amplitude * sin (2 * G_PI * PITCH * i / RATE));
  for (guint done = 0; done < RATE; done += piece) {
    g_autoptr (GArray) audio = new_floats (tone + done, MIN (piece, RATE - done));

    gst_cltts_stage_process (stage, audio, done + piece >= RATE);
    g_array_append_vals (all, audio->data, audio->len);
  }
  *has_cut = gst_cltts_stage_has_cut (stage);
  return all;
}

/* The amplitude at PITCH in the tenth of a second from @start on. */
static gdouble
measure_tone (const GArray *samples, guint start, guint rate)
{
  gdouble real = 0, imaginary = 0;

  for (guint i = 0; i < rate / 10; i++) {
    real += g_array_index (samples, gfloat, start + i) * cos (2 * G_PI * PITCH * i / rate);
    imaginary += g_array_index (samples, gfloat, start + i) * sin (2 * G_PI * PITCH * i / rate);
  }
  return hypot (real, imaginary) * 20 / rate;
}

/* 16 bits could hold neither of these amplitudes. */
static void
test_stage_keeps_pitch_and_level (void)
{
  static const gdouble tempos[] = { 0.25, 0.9, 1, 1.37, 4 }, amplitudes[] = { 3, 1e-6 };

  for (guint i = 0; i < G_N_ELEMENTS (tempos) * G_N_ELEMENTS (amplitudes); i++) {
    guint rate = i % 2 ? RATE : 3 * RATE;
    const GstClttsStageParams params = {
      .output_rate = rate, .tempo = tempos[i / 2], .sound.volume = 0.5, .max_length = G_MAXUINT64
    };
    gboolean has_cut;
    g_autoptr (GArray) whole = process_tone (params, amplitudes[i % 2], RATE, &has_cut);
    g_autoptr (GArray) pieces = process_tone (params, amplitudes[i % 2], 37, &has_cut);

    g_assert_cmpuint (whole->len, ==, llround (RATE / params.tempo) * (rate / RATE));
    g_assert_cmpmem (
        pieces->data, pieces->len * sizeof (gfloat), whole->data, whole->len * sizeof (gfloat));
    g_assert_cmpfloat_with_epsilon (
        measure_tone (whole, whole->len / 3, rate) / amplitudes[i % 2], 0.5, 0.005);
    g_assert_false (has_cut);
  }
}

static void
test_stage_fades_at_its_limit (void)
{
  enum { LIMIT = 1000, FADE = RATE / 200 };
  const GstClttsStageParams params = {
    .output_rate = RATE, .tempo = 1, .sound.volume = 1, .max_length = LIMIT
  };
  gboolean has_cut;
  g_autoptr (GArray) samples = process_tone (params, 1, 990, &has_cut);

  g_assert_true (has_cut);
  g_assert_cmpuint (samples->len, ==, LIMIT);
  for (guint i = 0; i < LIMIT; i++)
    g_assert_cmpfloat_with_epsilon (g_array_index (samples, gfloat, i),
        sin (2 * G_PI * PITCH * i / RATE) * MIN ((LIMIT - 1.0 - i) / FADE, 1), 1e-6);
}

/* Returns: by how many seconds bursts of noise are heard after their time, on average */
static gdouble
measure_lateness (gdouble tempo)
{
  enum { N_BURSTS = 40, PERIOD = RATE / 4 + 37, START = RATE / 10, LENGTH = RATE / 20 };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GArray) samples = g_array_new (FALSE, TRUE, sizeof (gfloat));
  GstClttsStretcher *stretcher = gst_cltts_stretcher_new (RATE, tempo);
  gdouble energy = 0, moment = 0;

  g_array_set_size (samples, N_BURSTS * PERIOD);
  for (guint i = 0; i < samples->len; i++) {
    gboolean is_burst = i % PERIOD >= START && i % PERIOD < START + LENGTH;

    g_array_index (samples, gfloat, i) =
        (gfloat) g_rand_double_range (random, -1, 1) * (is_burst ? 1 : 0.001F);
  }
  gst_cltts_stretcher_process (stretcher, samples, TRUE);
  gst_cltts_stretcher_free (stretcher);
  for (guint i = 0; i < samples->len; i++) {
    gdouble power = pow (g_array_index (samples, gfloat, i), 2);

    energy += power;
    moment += power * (fmod (i * tempo, PERIOD) - (START + LENGTH / 2.0)) / tempo;
  }
  return moment / energy / RATE;
}

/* The times of words and phonemes are the model's, divided by the tempo. */
static void
test_stretcher_keeps_time (void)
{
  static const gdouble tempos[] = { 0.25, 0.5, 0.8, 1, 1.3, 2, 4 };

  for (guint i = 0; i < G_N_ELEMENTS (tempos); i++)
    g_assert_cmpfloat_with_epsilon (measure_lateness (tempos[i]), 0, 0.004);
}

/* Returns: (transfer full): noise at tempos that jump about, stretched in pieces of @piece */
static GArray *
stretch_in_pieces (guint seed, guint piece)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  GstClttsStretcher *stretcher = gst_cltts_stretcher_new (RATE, 1);
  GArray *all = g_array_new (FALSE, FALSE, sizeof (gfloat));

  for (guint from = 0; from < RATE; from += g_rand_int_range (random, 1, RATE / 10))
    gst_cltts_stretcher_change_tempo (stretcher, from, exp2 (g_rand_double_range (random, -4, 3)));
  for (guint done = 0; done < RATE; done += piece) {
    g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (gfloat));

    for (guint i = 0; i < piece; i++)
      g_array_append_vals (samples, &(gfloat){ (gfloat) g_rand_double_range (random, -1, 1) }, 1);
    gst_cltts_stretcher_process (stretcher, samples, done + piece == RATE);
    g_array_append_vals (all, samples->data, samples->len);
  }
  gst_cltts_stretcher_free (stretcher);
  return all;
}

static void
test_stretcher_ignores_cuts (void)
{
  for (guint seed = 0; seed < 20; seed++) {
    g_autoptr (GArray) whole = stretch_in_pieces (seed, RATE), cut = stretch_in_pieces (seed, 16);

    g_assert_cmpmem (
        whole->data, whole->len * sizeof (gfloat), cut->data, cut->len * sizeof (gfloat));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  gst_init (&argc, &argv);
  gst_cltts_log_init ();
  g_test_add_func ("/timeline/mixes-and-holds", test_timeline_mixes_and_holds);
  g_test_add_func ("/timeline/fades-and-clips", test_timeline_fades_and_clips);
  g_test_add_func ("/stage/keeps-pitch-and-level", test_stage_keeps_pitch_and_level);
  g_test_add_func ("/stage/fades-at-its-limit", test_stage_fades_at_its_limit);
  g_test_add_func ("/stretcher/keeps-time", test_stretcher_keeps_time);
  g_test_add_func ("/stretcher/ignores-cuts", test_stretcher_ignores_cuts);
  return g_test_run ();
}
