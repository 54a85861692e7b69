/* What an utterance leaves in a work folder. The test serves the request itself. */
#include "src/engine/utterance.h"

#define KEY "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define N_PIECES 2

static void
ignore_wake (gpointer data)
{
}

/* The model finishes an utterance of N_PIECES. Its reader then takes one piece, and the rest unless
 * the stream @is_stopped meanwhile. Returns: the pieces that a later run would replay */
static guint
count_kept_pieces (gboolean is_stopped)
{
  static const gfloat samples[] = { 0.1f, -0.2f, 0.3f };
  g_autofree gchar *path = g_build_filename (g_get_user_cache_dir (), "work", NULL);
  g_autoptr (ClttsWorkFolder) work = cltts_work_folder_new (path, &(GStatBuf){ .st_mode = 0600 });
  g_autoptr (ClttsBatch) batch = cltts_batch_new (1, ignore_wake, NULL);
  g_autoptr (ClttsStream) stream = cltts_stream_new ();
  ClttsModelInput input = { 0 };
  g_autoptr (ClttsUtterance) utterance = g_new (ClttsUtterance, 1);
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) entry = NULL;
  g_autoptr (GPtrArray) replayed = NULL;
  GBytes *piece;
  guint slot;

  *utterance = (ClttsUtterance){
    .request = cltts_request_new (&(ClttsRequestParams){ .stream = stream, .payload = &input }),
    .text = cltts_text_new (),
    .work = work,
    .key = g_strdup (KEY),
    .recording = cltts_recording_new (),
  };
  g_assert_cmpint (g_mkdir_with_parents (path, 0700), ==, 0);
  cltts_batch_submit (batch, utterance->request, 1);
  g_assert_nonnull (cltts_batch_admit (batch, 1, 0, &slot));
  for (guint i = 0; i < N_PIECES; i++)
    cltts_request_deliver (utterance->request, g_bytes_new (samples, sizeof (samples)), 1, 1);
  cltts_batch_vacate (batch, slot, NULL, 1);

  g_bytes_unref (cltts_utterance_read (utterance, NULL));
  if (is_stopped)
    cltts_stream_cancel (stream);
  while ((piece = cltts_utterance_read (utterance, &error)))
    g_bytes_unref (piece);
  g_assert_cmpint (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED), ==, is_stopped);

  entry = cltts_work_folder_load (work, KEY);
  replayed = entry ? cltts_recording_replay (entry, &input) : NULL;
  return replayed ? replayed->len : 0;
}

static void
test_whole_is_kept (void)
{
  g_assert_cmpuint (count_kept_pieces (FALSE), ==, N_PIECES);
}

static void
test_half_read_is_not_kept (void)
{
  g_assert_cmpuint (count_kept_pieces (TRUE), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/utterance/whole-is-kept", test_whole_is_kept);
  g_test_add_func ("/utterance/half-read-is-not-kept", test_half_read_is_not_kept);
  return g_test_run ();
}
