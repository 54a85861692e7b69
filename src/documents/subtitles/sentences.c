/* Joins the cues that one sentence runs over. */
#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/subtitles/subtitles-private.h"

/* How long a slowed voice takes for a byte of text. An ideograph has three bytes, and takes about
 * as long as three letters. */
#define TIME_A_BYTE (87 * G_TIME_SPAN_MILLISECOND)
/* How far the speech may get ahead of the cues, by that estimate. A later start makes up for the
 * first cue's lead. After that cue, half of the lead is heard early and half late. */
#define MAX_LEAD (3 * G_TIME_SPAN_SECOND)
#define MAX_INNER_LEAD (1200 * G_TIME_SPAN_MILLISECOND)
/* Automatic captions have no punctuation, so their one sentence would last the whole film. */
#define MAX_DURATION (20 * G_TIME_SPAN_SECOND)
#define MAX_BYTES 1000
#define MAX_OVERLAP (100 * G_TIME_SPAN_MILLISECOND)

/* Subtitlers show that a sentence goes on with dots at the end of a cue, or at the start of one. */
#define DOTS "(?:\\.{3}|…)"
#define LEADING_DOTS "^((?:<v [^>]*+>)?)" DOTS " *+"
#define TRAILING_DOTS DOTS "((?:</v>)?)$"

static gboolean
has_same_speaker (const ClttsCue *first, const ClttsCue *next)
{
  const gchar *last_voice =
      g_str_has_suffix (first->markup, "</v>") ? g_strrstr (first->markup, "<v ") : NULL;

  return last_voice ? strncmp (last_voice, next->markup, strcspn (last_voice, ">") + 1) == 0
                    : !g_str_has_prefix (next->markup, "<v ");
}

static gboolean
continues_sentence (const gchar *first, const gchar *next)
{
  /* A dash, a bracket or a music note starts something new. */
  if (!cltts_regex_matches ("^" DOTS "? *+[\"'\\p{Pi}]?[\\pL\\pN]", next))
    return FALSE;
  if (cltts_regex_matches_end (DOTS, first))
    return cltts_regex_matches ("^(?:" DOTS "|\\p{Ll})", next);
  if (!cltts_regex_matches_end ("[\\pL\\pM\\pN,;:、，]", first))
    return FALSE;
  if (!cltts_regex_matches ("^\\P{L}*+\\p{Lu}", next) || cltts_regex_matches_end ("[,;]", first))
    return TRUE;
  /* A capital may start a name, as in "We went to" and "London by train." It may also start a new
   * line after a sign such as "EXIT", or after a line of a song that has no punctuation. */
  return cltts_regex_matches (CLTTS_SENTENCE_END "|,$", next) &&
      (cltts_regex_matches_end ("(?<!\\S)\\p{Ll}++", first) ||
          (!cltts_regex_matches ("\\p{Ll}", next) && strchr (first, ' ')));
}

/* Whether speech that reads @cue from the character @offset on, from @start, lasts until @time. */
static gboolean
lasts_until (const ClttsCue *cue, glong offset, GTimeSpan start, GTimeSpan time)
{
  gchar *rest =
      g_utf8_offset_to_pointer (cue->markup, MIN (offset, g_utf8_strlen (cue->markup, -1)));
  g_autofree gchar *text = cltts_cue_dup_text (&(ClttsCue){ .markup = rest });

  return start + (GTimeSpan) strlen (text) * TIME_A_BYTE >= time;
}

static gboolean
can_follow (const ClttsCue *first, const ClttsCue *next)
{
  for (guint i = 0; first->parts && i < first->parts->len; i++) {
    const ClttsCuePart *part = &g_array_index (first->parts, ClttsCuePart, i);

    if (!lasts_until (first, part->offset, part->start, next->start - MAX_INNER_LEAD))
      return FALSE;
  }
  return lasts_until (first, 0, first->start, next->start - MAX_LEAD);
}

static gboolean
should_join (const ClttsCue *first, const ClttsCue *next, GTimeSpan max_gap)
{
  g_autofree gchar *first_text = NULL, *next_text = NULL;

  if (next->start > first->end + max_gap || next->start < first->end - MAX_OVERLAP ||
      next->end > first->start + MAX_DURATION || strlen (first->markup) > MAX_BYTES ||
      !has_same_speaker (first, next))
    return FALSE;
  first_text = cltts_cue_dup_text (first);
  next_text = cltts_cue_dup_text (next);
  return continues_sentence (first_text, next_text) && can_follow (first, next);
}

static void
join (ClttsCue *first, const ClttsCue *next)
{
  g_autofree gchar *dotted = first->markup;
  g_autofree gchar *rest = cltts_regex_replace (LEADING_DOTS, next->markup, "\\1");

  first->markup = cltts_regex_replace (TRAILING_DOTS, dotted, "\\1");
  cltts_cue_append (first, " ", next, rest);
  first->end = MAX (first->end, next->end);
}

void
cltts_subtitles_join_sentences (ClttsSubtitles *self, GTimeSpan max_gap)
{
  ClttsCue *cues = (ClttsCue *) self->cues->data;
  guint n_kept = 0;

  for (guint i = 0; i < self->cues->len; i++) {
    ClttsCue cue = cues[i];

    cues[i] = (ClttsCue){ 0 };
    if (n_kept > 0 && should_join (&cues[n_kept - 1], &cue, max_gap)) {
      join (&cues[n_kept - 1], &cue);
      g_free (cue.markup);
      g_clear_pointer (&cue.parts, g_array_unref);
    } else {
      cues[n_kept++] = cue;
    }
  }
  g_array_set_size (self->cues, n_kept);
}
