/* Finds who says what in a cue. Only tags that subtitles really use are taken for tags, so that
 * "a < b and c > d" stays text. */
#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/subtitles/subtitles-private.h"
#include "src/text/core/speakers.h"
#include "src/text/markup/dialect.h"

#define LINE_BREAK "(?i)<\\s*+/?br\\s*+/?>|\\[br\\]"
#define WORD_TIME "<(?:[0-9]++:){1,2}[0-9]{2}\\.[0-9]{3}>"
/* Ruby text repeats what it stands above. */
#define STYLING \
  "(?i)<rt[^<>]*+>[^<]*+|" WORD_TIME "|" \
  "</?(?:[ibusc]|em|strong|ruby|rt|sub|sup|small|big|tt)(?:\\.[^\\s<>]*+)?>|" \
  "</?(?:font|span|lang)(?:\\s[^<>]*+)?>|</v\\s*+>"
#define VOICE "(?i)<v(?:\\.[^\\s<>]*+)?\\s++([^<>]*+)>"

/* Up to three words and a colon, at the start of a line or after a sentence. A dash or a remark, as
 * in "- ANN (shouting):", belongs to it. The first group is what stands before it. */
#define NAME "[\\pL][\\pL\\pM\\pN.'’-]*+(?: [\\pL\\pN#][\\pL\\pM\\pN.'’-]*+){0,2}"
#define LABEL \
  "(^|(?<=[.!?…\\])] ))\\s*+(?:[-‐–—]|>>++)?\\s*+(" NAME \
  ")\\s*+(?:[(\\[][^][()]*+[)\\]]\\s*+)?:(?!//|[0-9])"
/* These are said by somebody, and are nobody's name. */
#define NOT_A_NAME \
  "^(?:NOTE|NOTICE|WARNING|CAUTION|DANGER|ATTENTION|ALERT|IMPORTANT|BREAKING(?: " \
  "NEWS)?|UPDATE|TIP|" \
  "HINT|REMEMBER|ERROR|SUBJECT|RE|TO|FROM|P\\.?S\\.?|N\\.?B\\.?|OK|YES|NO|" \
  "(?:CHAPTER|PART|STEP|EPISODE|ACT|SCENE|DAY|RULE|LESSON|ROUND)(?: .*)?)$"

/* Rolling captions leave no gap between cues, and some show the old line alone for a moment. */
#define MOMENT (50 * G_TIME_SPAN_MILLISECOND)

/* The cue that is being written. */
typedef struct {
  ClttsSubtitles *subtitles;
  GString *markup;
  const gchar *open_speaker; /* whose <v> is open; nullable */
  const gchar *next_name;    /* who speaks the next text, if that is somebody new; nullable */
  GStringChunk *names;
} Writer;

static gchar *
remove_overrides (const gchar *utf8)
{
  g_autoptr (ClttsText) text = cltts_text_from_utf8 (utf8);

  cltts_cue_remove_overrides (text);
  return cltts_text_to_utf8 (text);
}

/* Returns: (transfer full): the lines of @text that are not empty, with no tags but <v> */
static GStrv
get_lines (const gchar *text)
{
  g_autofree gchar *tagged = remove_overrides (text);
  g_autofree gchar *broken = cltts_regex_replace (LINE_BREAK, tagged, "\n");
  g_autofree gchar *plain = cltts_regex_replace (STYLING, broken, "");
  g_autofree gchar *tight = cltts_regex_replace ("(?<!\\s)\\s*?\\n\\s*+", plain, "\n");

  return g_strsplit (g_strstrip (tight), "\n", -1);
}

static gboolean
follows_at_once (GTimeSpan end, const ClttsRawCue *cue)
{
  return ABS (cue->start - end) <= MOMENT;
}

gboolean
cltts_cues_roll (const ClttsRawCue *before, const ClttsRawCue *cue)
{
  g_auto (GStrv) old = NULL;
  g_auto (GStrv) new = NULL;

  if (!follows_at_once (before->end, cue))
    return FALSE;
  old = get_lines (before->text);
  new = get_lines (cue->text);
  return *old && *new &&new[1] && g_str_equal (old[g_strv_length (old) - 1], *new);
}

/* Returns: how many of @lines were spoken with the cue before */
static guint
count_repeated (ClttsSubtitles *self, const ClttsRawCue *cue, GStrv lines)
{
  gboolean is_brief = cue->end - cue->start <= MOMENT;

  self->is_rolling |= cltts_regex_matches (WORD_TIME, cue->text);
  if (!self->last_line || !follows_at_once (self->last_end, cue))
    return 0;
  for (guint i = 0; lines[i]; i++) {
    if (!g_str_equal (lines[i], self->last_line))
      continue;
    self->is_rolling |= is_brief;
    return self->is_rolling && (is_brief || lines[i + 1]) ? i + 1 : 0;
  }
  return 0;
}

/* Returns: (transfer none): the name as it was first written */
static const gchar *
register_speaker (ClttsSubtitles *self, const gchar *name)
{
  gchar *simple = cltts_speaker_simplify (name);
  gchar *first = g_hash_table_lookup (self->known_names, simple);

  if (!first) {
    first = g_strdup (name);
    g_ptr_array_add (self->speakers, first);
  }
  g_hash_table_insert (self->known_names, simple, first);
  return first;
}

static void
write_text (Writer *self, const gchar *start, gsize size)
{
  g_autofree gchar *text = g_strstrip (g_strndup (start, size));
  g_autofree gchar *escaped = g_markup_escape_text (text, -1);
  ClttsSubtitles *subtitles = self->subtitles;

  if (!*text)
    return;
  if (self->next_name)
    subtitles->speaker = register_speaker (subtitles, g_steal_pointer (&self->next_name));
  if (self->open_speaker && self->open_speaker != subtitles->speaker)
    g_string_append (self->markup, "</v>");
  if (self->markup->len > 0)
    g_string_append_c (self->markup, '\n');
  if (self->open_speaker != subtitles->speaker) {
    g_autofree gchar *tag = g_markup_printf_escaped ("<v %s>", subtitles->speaker);

    g_string_append (self->markup, tag);
    self->open_speaker = subtitles->speaker;
  }
  g_string_append (self->markup, escaped);
}

/* @rest: what follows the colon */
static gboolean
is_speaker (const ClttsSubtitles *self, const gchar *name, const gchar *rest)
{
  g_autofree gchar *simple = cltts_speaker_simplify (name);

  if (g_hash_table_contains (self->known_names, simple))
    return TRUE;
  if (!cltts_regex_matches ("^(?:Ma?c)?\\p{Lu}\\P{Ll}++$", name) ||
      cltts_regex_matches (NOT_A_NAME, name))
    return FALSE;
  /* Some captions are all in capitals, and "I SAID THIS:" is no name. */
  return !cltts_regex_matches (" .* |^I ", name) ||
      !cltts_regex_matches ("^\\P{Ll}*\\p{Lu}\\P{Ll}*+$", rest);
}

/* @escaped: part of a line, with no tags */
static void
write_labelled (Writer *self, const gchar *escaped)
{
  g_autofree gchar *text = cltts_markup_unescape_utf8 (escaped);
  g_autoptr (GMatchInfo) info = NULL;
  gint done = 0, start, end;

  for (g_regex_match (cltts_regex (LABEL), text, 0, &info); g_match_info_matches (info);
       g_match_info_next (info, NULL)) {
    g_autofree gchar *name = g_match_info_fetch (info, 2);

    g_match_info_fetch_pos (info, 0, &start, &end);
    if (!is_speaker (self->subtitles, name, text + end))
      continue;
    write_text (self, text + done, start - done);
    self->next_name = g_string_chunk_insert (self->names, name);
    done = end;
  }
  write_text (self, text + done, strlen (text + done));
}

static void
write_line (Writer *self, const gchar *line)
{
  /* Texts and the names of their tags take turns in this. */
  g_auto (GStrv) parts = g_regex_split (cltts_regex (VOICE), line, 0);

  for (guint i = 0; parts && parts[i]; i++) {
    g_autofree gchar *name = i % 2 ? g_strstrip (cltts_markup_unescape_utf8 (parts[i])) : NULL;

    if (!name)
      write_labelled (self, parts[i]);
    else if (*name)
      self->next_name = g_string_chunk_insert (self->names, name);
  }
}

void
cltts_cues_add (ClttsSubtitles *self, const ClttsRawCue *cue)
{
  g_auto (GStrv) lines = get_lines (cue->text);
  g_autoptr (GStringChunk) names = g_string_chunk_new (64);
  g_autoptr (GString) markup = g_string_new (NULL);
  Writer writer = { .subtitles = self, .markup = markup, .names = names };
  gboolean has_same_times = cue->start == self->last_start && cue->end == self->last_end;

  for (guint i = count_repeated (self, cue, lines); lines[i]; i++)
    write_line (&writer, lines[i]);
  if (writer.open_speaker)
    g_string_append (markup, "</v>");
  /* A label may stand in a cue of its own, before the words. */
  if (writer.next_name)
    self->speaker = register_speaker (self, writer.next_name);

  self->last_start = cue->start;
  self->last_end = cue->end;
  if (*lines) {
    g_free (self->last_line);
    self->last_line = g_strdup (lines[g_strv_length (lines) - 1]);
  }
  /* Styled subtitles draw one line in several layers. */
  if (markup->len == 0 || (has_same_times && g_strcmp0 (markup->str, self->last_markup) == 0))
    return;
  g_free (self->last_markup);
  self->last_markup = g_strdup (markup->str);
  g_array_append_vals (self->cues,
      &(ClttsCue){ .start = cue->start, .end = cue->end, .markup = g_strdup (markup->str) }, 1);
}
