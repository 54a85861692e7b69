/* Many utterances of all lengths, a third of them cancelled: all use levels off. */
#include <malloc.h>
#include <math.h>
#include <unistd.h>

#include "tests/trust/driver.h"
#include "tests/trust/talker.h"

#define MAX_WORDS 90
#define MEGABYTE ((guint64) 1 << 20)
/* VoxCPM keeps the caches of its last voices, whose lengths differ. */
#define KEPT_VOICES 8
#define KEPT_VOICE_BYTES ((guint64) 64 << 10)
#define QUICK " speed=4 slots=4"

static const gchar *const descriptions[] = { SPEAKING (PIPER QUICK) "fakesink",
  SPEAKING (SPEAKERS QUICK) "fakesink", SPEAKING (VOXCPM QUICK) "fakesink",
  SPEAKING (CLONE QUICK) "fakesink" };

#define N_TALKERS G_N_ELEMENTS (descriptions)

typedef struct {
  guint64 resident, heap, device_bytes, objects, plans, programs;
} Usage;

/* Mostly short, and seldom over the length at which a sentence is cut. */
static gchar *
make_text (void)
{
  guint words = (guint) pow (MAX_WORDS, pow (g_test_rand_double (), 4));
  GString *text = g_string_new (NULL);

  while (words-- > 0) {
    for (gint letters = g_test_rand_int_range (1, 9); letters > 0; letters--)
      g_string_append_c (text, (gchar) g_test_rand_int_range ('a', 'z' + 1));
    g_string_append_c (text, words ? ' ' : '.');
  }
  return g_string_free (text, FALSE);
}

/* Now and then a pipeline is replaced, as a server does for each request. */
static void
speak_all (Talker **talkers, guint round)
{
  guint replaced = round / 8 % N_TALKERS;

  if (round % 8 == 0) {
    Talker *old = talkers[replaced];

    talkers[replaced] = talker_new (descriptions[replaced]);
    g_bytes_unref (talker_say (talkers[replaced], "A."));
    talker_free (old);
  }
  for (guint i = 0; i < N_TALKERS; i++) {
    g_autofree gchar *text = make_text ();

    talker_speak (talkers[i], text);
  }
  for (guint i = 0; i < N_TALKERS; i++) {
    g_autoptr (GstStructure) heard = NULL;

    if ((round + i) % 3 == 0) {
      g_signal_emit_by_name (talkers[i]->tts, "interrupt", &heard);
      talker_speak (talkers[i], "");
    }
    g_assert_true (talker_wait (talkers[i], "cltts-finished"));
  }
}

static Usage
measure (Talker *talker)
{
  g_autofree gchar *pages = NULL;
  struct mallinfo2 heap = mallinfo2 ();
  Usage usage = { 0, heap.uordblks + heap.hblkhd, talker_get_stat (talker, "device-bytes"),
    driver_count_objects (), talker_get_stat (talker, "plan-misses"),
    talker_get_stat (talker, "programs-built") + talker_get_stat (talker, "programs-loaded") };

  g_assert_true (g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL));
  usage.resident = g_ascii_strtoull (strchr (pages, ' '), NULL, 10) * sysconf (_SC_PAGESIZE);
  g_test_message ("resident %.1f MB, heap %.1f MB, device %.1f MB", (gdouble) usage.resident / 1e6,
      (gdouble) usage.heap / 1e6, (gdouble) usage.device_bytes / 1e6);
  return usage;
}

static void
test_soak (void)
{
  guint rounds = (g_test_slow () ? 10000 : 240) / N_TALKERS;
  Talker *talkers[N_TALKERS];
  Usage early = { 0 }, late;

  for (guint i = 0; i < N_TALKERS; i++) {
    talkers[i] = talker_new (descriptions[i]);
    g_bytes_unref (talker_say (talkers[i], "A."));
  }
  for (guint round = 0; round < rounds; round++) {
    speak_all (talkers, round);
    if (round == rounds / 4)
      early = measure (talkers[0]);
  }
  late = measure (talkers[0]);

  g_assert_cmpuint (late.resident, <, early.resident + 16 * MEGABYTE);
  g_assert_cmpuint (late.heap, <, early.heap + 2 * MEGABYTE);
  g_assert_cmpuint (late.device_bytes, <=, early.device_bytes + KEPT_VOICES * KEPT_VOICE_BYTES);
  g_assert_cmpuint (late.objects, <=, early.objects + KEPT_VOICES);
  g_assert_cmpuint (late.plans, ==, early.plans);
  g_assert_cmpuint (late.programs, ==, early.programs);
  for (guint i = 0; i < N_TALKERS; i++)
    talker_free (talkers[i]);
  assert_nothing_leaked ();
}

int
main (int argc, char **argv)
{
  talker_init (&argc, &argv);
  g_test_add_func ("/soak", test_soak);
  return talker_run ();
}
