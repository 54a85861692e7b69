#include "gst/lib/jobs/check.h"

#include <string.h>

#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/gstcltts.h"
#include "gst/lib/session-private.h"
#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/text/core/estimate.h"
#include "src/text/core/notes.h"

typedef struct {
  ClttsUnknownWord parent;
  gboolean is_unknown; /* it is missing from a dictionary, or has a capital inside a sentence */
  gboolean is_common;  /* a voice without a dictionary has met it in small letters */
} Guess;

typedef struct {
  ClttsCheck parent;
  GstClttsDryRun dry_run;
  GHashTable *guesses; /* Guess, by the word in one case */
} Check;

static void
sentence_clear (gpointer data)
{
  ClttsCheckedSentence *self = data;

  g_string_free (self->text, TRUE);
  g_string_free (self->spoken, TRUE);
  g_string_free (self->phonemes, TRUE);
}

static void
left_out_clear (gpointer data)
{
  g_free (((ClttsLeftOut *) data)->text);
  g_free (((ClttsLeftOut *) data)->reason);
}

static void
guess_free (gpointer data)
{
  g_autofree ClttsUnknownWord *self = data;

  g_free (self->word);
  g_free (self->ipa);
}

static void
count_guess (Check *self, const ClttsText *text, const ClttsNote *note, gboolean has_dictionary)
{
  g_autofree gchar *written = cltts_text_range_to_utf8 (text, note->start, note->end);
  g_autofree gchar *word = cltts_regex_replace ("['’]s$", written, "");
  g_autofree gchar *key = g_utf8_casefold (word, -1);
  gboolean has_capital = g_unichar_isupper (g_utf8_get_char (word));
  gunichar before = cltts_text_at (text, (gint64) note->start - 2);
  Guess *guess;

  /* A lexicon could not name these, or they are letters and contractions. */
  if (!cltts_regex_matches ("^(?:\\p{Han}|\\pL[\\pL\\pM-])[\\pL\\pM'’-]*$", word))
    return;
  guess = g_hash_table_lookup (self->guesses, key);
  if (!guess) {
    guess = g_new0 (Guess, 1);
    g_hash_table_insert (self->guesses, g_steal_pointer (&key), guess);
  }
  /* A word that is only met with an "'s" is listed so, since the phonemes have that ending. */
  if (!guess->parent.word || strlen (written) < strlen (guess->parent.word)) {
    g_free (guess->parent.word);
    g_free (guess->parent.ipa);
    guess->parent.word = g_strdup (written);
    guess->parent.ipa = g_strdup (note->value);
  }
  guess->parent.count++;
  guess->is_common |= !has_dictionary && !has_capital;
  guess->is_unknown |= has_dictionary ||
      (has_capital && cltts_text_at (text, (gint64) note->start - 1) == ' ' &&
          (g_unichar_isalpha (before) || before == ','));
}

static void
append_piece (GString *whole, const gchar *piece)
{
  g_string_append_printf (whole, "%s%s", whole->len > 0 && *piece ? " " : "", piece);
}

static void
on_utterance (const GstClttsDryUtterance *dry, gpointer user_data)
{
  Check *self = user_data;
  GArray *sentences = self->parent.sentences;
  const ClttsText *text = dry->utterance->text;
  const ClttsModelInput *input = cltts_utterance_get_input (dry->utterance);
  g_autofree gchar *spoken = cltts_text_to_utf8 (text);
  const ClttsModelFamily *family = cltts_engine_get_model (dry->utterance->engine)->family;
  gboolean is_trimmed = g_ascii_strcasecmp (family->name, "kokoro") == 0;
  ClttsCheckedSentence *sentence;

  if (dry->starts_sentence) {
    g_autofree gchar *written = cltts_text_to_utf8 (dry->written);
    const ClttsCheckedSentence started = { g_string_new (written), g_string_new (NULL),
      g_string_new (NULL), dry->voice->language };

    g_array_append_val (sentences, started);
  }
  sentence = &g_array_index (sentences, ClttsCheckedSentence, sentences->len - 1);
  append_piece (sentence->spoken, spoken);
  append_piece (sentence->phonemes, input->phonemes ? input->phonemes : "");
  self->parent.duration +=
      dry->pause + cltts_estimate_speech (text, dry->utterance->speed, is_trimmed) * GST_USECOND;
  self->parent.lists_names |= input->guesses && !dry->voice->has_dictionary;
  for (guint i = 0; input->guesses && i < input->guesses->len; i++)
    count_guess (
        self, text, &g_array_index (input->guesses, ClttsNote, i), dry->voice->has_dictionary);
}

static void
on_message (ClttsCheck *self, GstMessage *message)
{
  const gchar *text = GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING
      ? gst_cltts_message_get_unspoken (message)
      : NULL;
  g_autoptr (GError) reason = text ? gst_cltts_message_dup_error (message) : NULL;

  if (reason)
    g_array_append_vals (
        self->left_out, &(ClttsLeftOut){ g_strdup (text), g_strdup (reason->message) }, 1);
}

ClttsCheck *
cltts_check_new (void)
{
  Check *self = g_new0 (Check, 1);

  self->parent.sentences = cltts_owning_array_new (sizeof (ClttsCheckedSentence), sentence_clear);
  self->parent.left_out = cltts_owning_array_new (sizeof (ClttsLeftOut), left_out_clear);
  self->parent.time_to_make = GST_CLOCK_TIME_NONE;
  self->dry_run = (GstClttsDryRun){ .func = on_utterance, .user_data = self };
  self->guesses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, guess_free);
  return &self->parent;
}

void
cltts_check_free (ClttsCheck *self)
{
  g_array_unref (self->sentences);
  g_array_unref (self->left_out);
  g_hash_table_unref (((Check *) self)->guesses);
  g_free (self);
}

void
cltts_check_attach (ClttsCheck *self, GstClttsSession *session)
{
  gst_cltts_get_extras (gst_cltts_session_get_element (session))->dry_run =
      &((Check *) self)->dry_run;
  g_signal_connect_swapped (session, "message", G_CALLBACK (on_message), self);
}

static gint
compare_words (gconstpointer one, gconstpointer other)
{
  const ClttsUnknownWord *a = *(ClttsUnknownWord *const *) one;
  const ClttsUnknownWord *b = *(ClttsUnknownWord *const *) other;

  return a->count == b->count ? g_strcmp0 (a->word, b->word) : (a->count < b->count ? 1 : -1);
}

GPtrArray *
cltts_check_list_unknown_words (const ClttsCheck *self)
{
  GPtrArray *words = g_ptr_array_new ();
  GHashTableIter iter;
  Guess *guess;

  g_hash_table_iter_init (&iter, ((const Check *) self)->guesses);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &guess)) {
    if (guess->is_unknown && !guess->is_common)
      g_ptr_array_add (words, guess);
  }
  g_ptr_array_sort (words, compare_words);
  return words;
}
