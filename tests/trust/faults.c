/* OpenCL calls that fail, memory that runs out, and memory that is dirty. */
#include <CL/cl.h>

#include "tests/trust/driver.h"
#include "tests/trust/talker.h"

#define NEVER G_MAXUINT64
#define TEXT "Hi."
#define LONG_TEXT "This one is far longer, and so it reaches further into its slot than the others."

static GBytes *
say_alone (const gchar *description, const gchar *text)
{
  g_autoptr (Talker) talker = talker_new (description);
  GBytes *audio = talker_say (talker, text);

  g_assert_cmpstr (talker->error, ==, NULL);
  g_assert_cmpuint (g_bytes_get_size (audio), >, 0);
  return audio;
}

static void
assert_same (GBytes *audio, GBytes *expected)
{
  g_assert_nonnull (audio);
  g_assert_true (g_bytes_equal (audio, expected));
}

/* Its first program is built from source, so that those calls are made too. The stream is
 * ended, since clttslevel reports a fault only when its interval ends. */
static GBytes *
say_with_fault (Talker *talker, guint64 n, Fault fault, gboolean *has_failed)
{
  GBytes *audio;

  driver_refuse_binary ();
  driver_fail_at (n, fault);
  audio = talker_say (talker, TEXT);
  if (audio && !talker_end (talker))
    g_clear_pointer (&audio, g_bytes_unref);
  *has_failed = driver_heal ();
  return audio;
}

/* The victim is still there, with its engine, when the next pipeline starts. */
static void
try_fault (const gchar *description, GBytes *expected, guint64 n, Fault fault)
{
  Talker *victim = talker_new (description);
  gboolean has_failed;
  g_autoptr (GBytes) audio = say_with_fault (victim, n, fault, &has_failed);
  g_autoptr (GBytes) next = NULL;

  g_test_message ("call %" G_GUINT64_FORMAT "%s: %s", n, fault == FAULT_ONCE ? "" : " onwards",
      victim->error ? victim->error : "spoke");
  if (audio) {
    g_assert_true (fault == FAULT_ONCE || !has_failed);
    assert_same (audio, expected);
  } else {
    g_assert_true (has_failed);
    g_assert_true (g_regex_match_simple ("OpenCL|driver", victim->error, 0, 0));
    next = say_alone (description, TEXT);
    assert_same (next, expected);
  }
  talker_free (victim);
  assert_nothing_leaked ();
}

static void
test_calls (gconstpointer description)
{
  g_autoptr (GBytes) expected = say_alone (description, TEXT);
  g_autoptr (Talker) talker = talker_new (description);
  gboolean has_failed;
  g_autoptr (GBytes) audio = say_with_fault (talker, NEVER, FAULT_ONCE, &has_failed);
  g_autoptr (GArray) calls = driver_list_sites ();
  gint32 n_calls = (gint32) driver_count_calls ();

  assert_same (audio, expected);
  g_clear_pointer (&talker, talker_free);
  g_test_message ("%d calls from %u places", n_calls, calls->len);
  g_assert_cmpuint (calls->len, >, 30);
  g_array_prepend_vals (calls, &(guint64){ n_calls - 1 }, 1);
  for (guint i = 0; i < (g_test_slow () ? 200 : 4); i++)
    g_array_append_vals (calls, &(guint64){ g_test_rand_int_range (0, n_calls) }, 1);

  for (guint i = 0; i < calls->len; i++) {
    for (Fault fault = FAULT_ONCE; fault <= FAULT_ONWARDS; fault++) {
      if (g_test_slow () || fault == (i + (guint) n_calls) % 2)
        try_fault (description, expected, g_array_index (calls, guint64, i), fault);
    }
  }
}

/* Six streams wait on two slots, and another model sleeps until its time is up. */
static void
test_lost_device (void)
{
  g_autoptr (GBytes) expected = say_alone (SPEAKING (SPEAKERS " keep-alive=100000") SINK, TEXT);
  g_autoptr (GBytes) next = NULL;
  Talker *talkers[6];

  for (guint i = 0; i < G_N_ELEMENTS (talkers); i++) {
    talkers[i] = talker_new (SPEAKING (PIPER " slots=2 keep-alive=100000") SINK);
    g_bytes_unref (talker_say (talkers[i], TEXT));
  }
  driver_fail_at (1000, FAULT_ONWARDS);
  for (guint i = 0; i < G_N_ELEMENTS (talkers); i++)
    talker_speak (talkers[i], LONG_TEXT " " LONG_TEXT " " LONG_TEXT " " LONG_TEXT " " LONG_TEXT);
  for (guint i = 0; i < G_N_ELEMENTS (talkers); i++)
    g_assert_false (talker_wait (talkers[i], "cltts-finished"));
  driver_heal ();

  next = say_alone (SPEAKING (SPEAKERS) SINK, TEXT);
  assert_same (next, expected);
  for (guint i = 0; i < G_N_ELEMENTS (talkers); i++)
    talker_free (talkers[i]);
  assert_nothing_leaked ();
}

static void
test_lost_while_idle (void)
{
  Talker *idle = talker_new (SPEAKING (PIPER) SINK);
  g_autoptr (GBytes) expected = talker_say (idle, TEXT);
  g_autoptr (GBytes) next = NULL;
  cl_uint n_platforms;

  driver_fail_at (0, FAULT_ONWARDS);
  g_assert_cmpint (clGetPlatformIDs (0, NULL, &n_platforms), !=, CL_SUCCESS);
  driver_heal ();

  next = say_alone (SPEAKING (PIPER) SINK, TEXT);
  assert_same (next, expected);
  talker_free (idle);
  assert_nothing_leaked ();
}

/* The second model fits only in the room of the first one's scratch. */
static void
test_pressure (gconstpointer is_lazy)
{
  const gchar *second = SPEAKING (SPEAKERS " slots=1") SINK;
  Talker *first = talker_new (SPEAKING (PIPER " slots=1") SINK), *other = talker_new (second);
  g_autoptr (GBytes) expected = talker_say (other, TEXT);
  guint64 needed = driver_count_bytes ();
  g_autoptr (GBytes) audio = NULL;

  talker_free (other);
  g_bytes_unref (talker_say (first, TEXT));
  g_assert_cmpuint (talker_get_stat (first, "scratch-bytes"), >, 0);
  driver_limit_memory (driver_count_bytes (), GPOINTER_TO_INT (is_lazy));
  other = talker_new (second);
  g_assert_null (talker_say (other, TEXT));
  g_assert_nonnull (strstr (other->error, "out of memory"));
  g_assert_cmpuint (talker_get_stat (first, "scratch-bytes"), ==, 0);
  talker_free (other);

  /* The device was not lost, so this joins the first engine, and refills the pool. */
  g_bytes_unref (say_alone (SPEAKING (PIPER) SINK, TEXT));
  driver_limit_memory (driver_count_bytes () - talker_get_stat (first, "scratch-bytes") + needed,
      GPOINTER_TO_INT (is_lazy));
  audio = say_alone (second, TEXT);
  assert_same (audio, expected);
  driver_limit_memory (NEVER, FALSE);
  talker_free (first);
  assert_nothing_leaked ();
}

static void
test_dirty (gconstpointer description)
{
  g_autoptr (GBytes) brief = say_alone (description, TEXT);
  g_autoptr (GBytes) lengthy = say_alone (description, LONG_TEXT);
  g_autoptr (Talker) talker = talker_new (description);

  driver_soil_scratch (TRUE);
  for (guint i = 0; i < 3; i++) {
    g_autoptr (GBytes) audio = talker_say (talker, i == 1 ? LONG_TEXT : TEXT);

    assert_same (audio, i == 1 ? lengthy : brief);
    g_assert_cmpuint (driver_soil_state (), >=, 3);
  }
  driver_soil_scratch (FALSE);
}

int
main (int argc, char **argv)
{
  talker_init (&argc, &argv);
  g_test_add_data_func ("/calls/voxcpm", SPEAKING (CLONE " slots=2") SINK, test_calls);
  if (g_test_slow ())
    g_test_add_data_func (
        "/calls/piper", SPEAKING (SPEAKERS " slots=2") "clttslevel ! " SINK, test_calls);
  g_test_add_func ("/lost-device", test_lost_device);
  g_test_add_func ("/lost-while-idle", test_lost_while_idle);
  g_test_add_data_func ("/pressure/eager", GINT_TO_POINTER (FALSE), test_pressure);
  g_test_add_data_func ("/pressure/lazy", GINT_TO_POINTER (TRUE), test_pressure);
  g_test_add_data_func ("/dirty/piper", SPEAKING (SPEAKERS " sentence-pause=0") SINK, test_dirty);
  g_test_add_data_func ("/dirty/voxcpm", SPEAKING (CLONE " sentence-pause=0") SINK, test_dirty);
  return talker_run ();
}
