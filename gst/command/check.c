#include "gst/command/check.h"

#include <errno.h>
#include <stdio.h>

#include "gst/command/run.h"
#include "gst/lib/jobs/book-job-private.h"
#include "opencl/base/regex.h"
#include "src/formats/json-writer.h"

/* Returns: (transfer full): such as "2 h 05 min" */
static gchar *
format_time (GstClockTime time)
{
  guint seconds = (time + GST_SECOND / 2) / GST_SECOND, minutes = (seconds + 30) / 60;

  if (seconds < 100)
    return g_strdup_printf ("%u s", seconds);
  return minutes < 60 ? g_strdup_printf ("%u min", minutes)
                      : g_strdup_printf ("%u h %02u min", minutes / 60, minutes % 60);
}

/* A line end or a control character in the user's text must not end the comment. */
static void
print_comment (const gchar *label, const gchar *text)
{
  g_autofree gchar *line = cltts_regex_replace ("[\\p{Cc}\\p{Zl}\\p{Zp}]+", text, " ");

  g_print ("# %s%s\n", label, line);
}

/* All but the entries are comments, so that the whole report is a lexicon. */
static void
print_lexicon (const ClttsCheck *check, const GPtrArray *words)
{
  GstClockTime work = check->time_to_make;
  g_autofree gchar *length = format_time (check->duration);
  g_autofree gchar *wait = format_time (GST_CLOCK_TIME_IS_VALID (work) ? work : 0);
  guint n_sentences = check->sentences->len;

  g_print ("# cltts-lexicon 1\n# %u sentence%s, about %s of speech.\n", n_sentences,
      n_sentences == 1 ? "" : "s", length);
  if (GST_CLOCK_TIME_IS_VALID (work))
    g_print ("# It takes about %s to make on this machine.\n", wait);
  else
    g_print ("# The time to make it is known once this model has spoken a text into a file.\n");
  for (guint i = 0; i < check->left_out->len; i++) {
    const ClttsLeftOut *piece = &g_array_index (check->left_out, ClttsLeftOut, i);

    print_comment ("Left out: ", piece->text);
    if (i + 1 == check->left_out->len || !g_str_equal (piece->reason, piece[1].reason))
      print_comment ("Reason: ", piece->reason);
  }
  if (words->len > 0)
    g_print (
        "\n# %s, the commonest first, with the guesses at them.\n"
        "# Mend the wrong ones, in IPA or by another spelling, and pass this file to --lexicon.\n",
        check->lists_names ? "Names" : "Words that no dictionary has");
  for (guint i = 0, count = 0; i < words->len; i++) {
    const ClttsUnknownWord *word = words->pdata[i];

    if (word->count != count)
      g_print ("\n# %u time%s\n", word->count, word->count == 1 ? "" : "s");
    count = word->count;
    g_print (*word->ipa ? "%s = /%s/\n" : "# %s = %s(it has no sound)\n", word->word, word->ipa);
  }
}

static JsonNode *
new_seconds (GstClockTime time)
{
  guint64 milliseconds = GST_TIME_AS_MSECONDS (time);

  return GST_CLOCK_TIME_IS_VALID (time) ? cltts_json_new_seconds (milliseconds)
                                        : cltts_json_new_null ();
}

static void
print_json (const ClttsCheck *check, const GPtrArray *words)
{
  JsonNode *sentences = cltts_json_new_array (), *left_out = cltts_json_new_array ();
  JsonNode *unknown = cltts_json_new_array ();
  g_autofree gchar *json = NULL;

  for (guint i = 0; i < check->sentences->len; i++) {
    const ClttsCheckedSentence *own = &g_array_index (check->sentences, ClttsCheckedSentence, i);

    cltts_json_append (sentences,
        cltts_json_new_object ("text", cltts_json_new_string (own->text->str), "spoken",
            cltts_json_new_string (own->spoken->str), "phonemes",
            cltts_json_new_string (own->phonemes->str), "language",
            cltts_json_new_string (own->language), NULL));
  }
  for (guint i = 0; i < check->left_out->len; i++) {
    const ClttsLeftOut *piece = &g_array_index (check->left_out, ClttsLeftOut, i);

    cltts_json_append (left_out,
        cltts_json_new_object ("text", cltts_json_new_string (piece->text), "reason",
            cltts_json_new_string (piece->reason), NULL));
  }
  for (guint i = 0; i < words->len; i++) {
    const ClttsUnknownWord *word = words->pdata[i];

    cltts_json_append (unknown,
        cltts_json_new_object ("word", cltts_json_new_string (word->word), "ipa",
            cltts_json_new_string (word->ipa), "count", cltts_json_new_int (word->count), NULL));
  }
  json = cltts_json_print (cltts_json_new_object ("version", cltts_json_new_int (1), "sentences",
      sentences, "seconds", new_seconds (check->duration), "seconds_to_make",
      new_seconds (check->time_to_make), "left_out", left_out, "unknown_words", unknown, NULL));
  g_print ("%s\n", json);
}

/* A lexicon and JSON are UTF-8 in any locale, and g_print() would convert them. */
static void
print_unconverted (const gchar *text)
{
  (void) fputs (text, stdout);
}

gboolean
cltts_check_run (GstClttsBookJob *job, gboolean as_json, GError **error)
{
  g_autoptr (ClttsCheck) check = cltts_check_new ();
  g_autoptr (GPtrArray) words = NULL;

  gst_cltts_book_job_set_check (job, check);
  if (!cltts_run_job (GST_CLTTS_JOB (job), NULL, &(ClttsRunOptions){ .is_quiet = TRUE }, error))
    return FALSE;
  words = cltts_check_list_unknown_words (check);
  g_set_print_handler (print_unconverted);
  (as_json ? print_json : print_lexicon) (check, words);
  if (fflush (stdout) == 0 && !ferror (stdout))
    return TRUE;
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (errno), "Could not write the report: %s.",
      g_strerror (errno));
  return FALSE;
}
