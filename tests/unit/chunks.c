#include "src/engine/chunks.h"

#include "src/error.h"

static void
count_free (gpointer freed)
{
  (*(guint *) freed)++;
}

static void
test_bad_ranges (void)
{
  static const struct {
    ClttsRange ranges[2];
    guint n_ranges, total;
    const gchar *reason;
  } cases[] = {
    { { { 0, 4 }, { 4, 4 } }, 2, 4, "*empty*" },
    { { { 0, 4 }, { 3, 8 } }, 2, 8, "*starts at 3*" },
    { { { 0, 4 }, { 5, 8 } }, 2, 8, "*starts at 5*" },
    { { { 0, 4 }, { 4, 9 } }, 2, 8, "*past*" },
    { { { 0, 4 } }, 1, 8, "*cover 4*" },
    { { { 0, 0 } }, 0, 0, "*cover 0*" },
    { { { 0, G_MAXUINT } }, 1, G_MAXUINT, "*too large*" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    guint freed = 0;

    g_assert_null (cltts_chunk_job_new (
        cases[i].ranges, cases[i].n_ranges, cases[i].total, &freed, count_free, &error));
    g_assert_true (g_pattern_match_simple (cases[i].reason, error->message));
    g_assert_cmpuint (freed, ==, 1);
  }
}

static void
test_sized (void)
{
  const ClttsRange expected[] = { { 0, 4 }, { 4, 6 }, { 6, 10 }, { 10, 11 } };
  g_autoptr (ClttsChunkJob) job = cltts_chunk_job_new_sized (11, 6, 4, NULL, NULL, NULL);
  ClttsRange range;

  for (guint i = 0; i < 4; i++) {
    g_assert_true (cltts_chunk_job_submit (job, &range, NULL));
    g_assert_cmpmem (&range, sizeof (range), &expected[i], sizeof (range));
    g_assert_cmpint (cltts_chunk_job_complete (job), ==, i == 3);
  }
  g_assert_false (cltts_chunk_job_submit (job, &range, NULL));
}

static void
test_size_caps (void)
{
  g_assert_cmpuint (cltts_chunk_size (96, 1, 1000, 6), ==, 96);
  g_assert_cmpuint (cltts_chunk_size (96, 40, 1000, 6), ==, 24);
  g_assert_cmpuint (cltts_chunk_size (96, 5000, 1000, 6), ==, 6);
}

static void
test_one_active_chunk (void)
{
  g_autoptr (GError) error = NULL;
  guint freed = 0;
  ClttsChunkJob *job = cltts_chunk_job_new_sized (10, 0, 4, &freed, count_free, NULL);
  ClttsRange range;

  g_assert_true (cltts_chunk_job_submit (job, &range, NULL));
  g_assert_false (cltts_chunk_job_submit (job, &range, &error));
  g_assert_error (error, CLTTS_ERROR, CLTTS_ERROR_UTTERANCE);
  cltts_chunk_job_complete (job);
  g_assert_true (cltts_chunk_job_submit (job, &range, NULL));
  g_assert_cmpuint (range.start, ==, 4);

  /* Dropped midway, over an active chunk. */
  cltts_chunk_job_free (job);
  g_assert_cmpuint (freed, ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/chunks/bad-ranges", test_bad_ranges);
  g_test_add_func ("/chunks/sized", test_sized);
  g_test_add_func ("/chunks/size-caps", test_size_caps);
  g_test_add_func ("/chunks/one-active-chunk", test_one_active_chunk);
  return g_test_run ();
}
