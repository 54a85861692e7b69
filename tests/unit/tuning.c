/* Which tile wins, from trials with given times. */
#include "opencl/device/tuning.h"

#define CHOICES 3
#define TRIALS (CLTTS_TUNING_ROUNDS * CHOICES)
#define USUAL 1
#define POSITIONS 50

typedef struct {
  const gchar *name;
  guint times[TRIALS]; /* for a position, in the order of the trials */
  guint winner;
  gdouble speedup;
} Case;

static const Case cases[] = {
  { "steady", { 120, 100, 80, 120, 100, 80, 120, 100, 80 }, 2, 1.25 },
  { "the-fastest-of-two", { 50, 100, 80, 50, 100, 80, 50, 100, 80 }, 0, 2 },
  { "within-the-margin", { 98, 100, 99, 98, 100, 99, 98, 100, 99 }, USUAL, 1 },
  { "usual-is-disturbed", { 110, 200, 120, 110, 100, 120, 110, 200, 120 }, USUAL, 1 },
  { "winner-is-disturbed", { 160, 100, 120, 80, 100, 120, 80, 100, 120 }, 0, 1.25 },
  { "one-lucky-trial", { 110, 100, 110, 110, 100, 110, 110, 100, 60 }, USUAL, 1 },
};

static void
test_case (gconstpointer data)
{
  const Case *given = data;
  const ClttsDevice device = { .info.name = "A device" }, other = { .info.name = "Another" };
  ClttsTuning *tuning = cltts_tuning_new (&device);
  ClttsTuningResult result;

  for (guint trial = 0; trial < TRIALS; trial++) {
    cltts_tuning_begin_trial (tuning, trial);
    g_assert_cmpuint (cltts_tuning_choose (tuning, "shape", CHOICES, USUAL), ==, trial % CHOICES);
    cltts_tuning_choose (tuning, "never run", 2, 0);
    /* Trials differ in how much they do, and in how many launches. */
    for (guint launch = 0; launch <= trial % 2; launch++)
      cltts_tuning_report (tuning, "shape", (guint64) given->times[trial] * POSITIONS, POSITIONS);
  }
  g_assert_cmpuint (cltts_tuning_count_choices (tuning), ==, CHOICES);
  g_assert_true (cltts_tuning_finish (tuning, &result));
  g_assert_cmpuint (result.shapes, ==, 1);
  g_assert_cmpuint (result.changed, ==, given->winner != USUAL);
  g_assert_cmpfloat_with_epsilon (result.speedup, given->speedup, 1e-3);
  cltts_tuning_free (tuning);

  tuning = cltts_tuning_new (&device);
  g_assert_cmpuint (cltts_tuning_choose (tuning, "shape", CHOICES, USUAL), ==, given->winner);
  cltts_tuning_free (tuning);

  tuning = cltts_tuning_new (&other);
  g_assert_cmpuint (cltts_tuning_choose (tuning, "shape", CHOICES, USUAL), ==, USUAL);
  cltts_tuning_free (tuning);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *path = g_strconcat ("/tuning/", cases[i].name, NULL);

    g_test_add_data_func (path, &cases[i], test_case);
  }
  return g_test_run ();
}
