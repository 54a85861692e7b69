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

/* Converters from ASS remove a drawing's {\p1}, and leave its outline behind as text. */
#define OUTLINE "(?<!\\S)m(?: -?[0-9.]++){2} [mnlbs](?: (?:-?[0-9.]++|[mnlbspc]\\b)){2,}+"
/* A tag or an override with text on both sides, as in "We <u>walked</u> home". */
#define INNER_STYLE "[^\\s>}]\\h*+(?:(?:<[^<>]*+>|\\{[^{}]*+\\})\\h*+)++[^\\s<{]"

/* Highlighted words may have a pause between them, in which no cue is shown. */
#define MAX_PAUSE_IN_LINE (2 * G_TIME_SPAN_SECOND)
/* A cue this short is one frame of an animated line, since nobody could read it. */
#define ANIMATION_FRAME (250 * G_TIME_SPAN_MILLISECOND)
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
  g_autofree gchar *words = cltts_regex_replace (OUTLINE, plain, "");
  g_autofree gchar *tight = cltts_regex_replace ("(?<!\\s)\\s*?\\n\\s*+", words, "\n");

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
  for (guint i = 0; *old && new[i] && new[i + 1]; i++) {
    if (g_str_equal (old[g_strv_length (old) - 1], new[i]))
      return TRUE;
  }
  return FALSE;
}

/* Returns: how many of the lines of @text were spoken with the cue before */
static guint
count_repeated (ClttsSubtitles *self, const ClttsRawCue *cue, const gchar *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  gboolean is_brief = cue->end - cue->start <= MOMENT;
  const gchar *line_feed;

  if (!self->last_text || !follows_at_once (self->last_end, cue))
    return 0;
  line_feed = strrchr (self->last_text, '\n');
  for (guint i = 0; lines[i]; i++) {
    if (!g_str_equal (lines[i], line_feed ? line_feed + 1 : self->last_text))
      continue;
    self->is_rolling |= is_brief;
    return self->is_rolling && (is_brief || lines[i + 1]) ? i + 1 : 0;
  }
  return 0;
}

/* Some files show one line as many cues: with each word highlighted in turn, in several layers, as
 * an animation, or growing word by word. A line that is simply said twice has none of these signs.
 * @text: the lines of @cue, without styles
 * Returns: (nullable): what @text adds to the previous cue, or NULL if it is a new line */
static const gchar *
find_addition (const ClttsSubtitles *self, const ClttsRawCue *cue, const gchar *text)
{
  gboolean is_animated = self->last_end - self->last_start <= ANIMATION_FRAME;
  const gchar *addition;

  if (!self->last_text || cue->start < self->last_start ||
      cue->start > self->last_end + MAX_PAUSE_IN_LINE || !g_str_has_prefix (text, self->last_text))
    return NULL;
  addition = text + strlen (self->last_text);
  if (*addition) {
    gboolean grows = *addition == ' '
        ? self->is_growing || !cltts_regex_matches_end (CLTTS_SENTENCE_END, self->last_text)
        : *addition != '\n' && is_animated;

    return grows && follows_at_once (self->last_end, cue) ? addition : NULL;
  }
  if (cue->start == self->last_start)
    return addition;
  if (g_str_equal (cue->text, self->last_styled_text))
    return NULL;
  return (is_animated && follows_at_once (self->last_end, cue)) ||
          cltts_regex_matches (INNER_STYLE, cue->text) ||
          cltts_regex_matches (INNER_STYLE, self->last_styled_text)
      ? addition
      : NULL;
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

/* @escaped: part of a line, with no tags */
static void
write_labelled (Writer *self, const gchar *escaped)
{
  g_autofree gchar *text = cltts_markup_unescape_utf8 (escaped);
  gint done = 0, start, end = 0;
  gchar *name;

  while ((name = cltts_speaker_find_label (text, self->subtitles->known_names, &start, &end))) {
    write_text (self, text + done, start - done);
    self->next_name = g_string_chunk_insert (self->names, name);
    g_free (name);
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

/* Returns: (transfer full): the markup of a ClttsCue; empty if @lines have nothing to say */
static gchar *
write_lines (ClttsSubtitles *self, GStrv lines)
{
  g_autoptr (GStringChunk) names = g_string_chunk_new (64);
  Writer writer = { .subtitles = self, .markup = g_string_new (NULL), .names = names };

  for (; *lines; lines++)
    write_line (&writer, *lines);
  if (writer.open_speaker)
    g_string_append (writer.markup, "</v>");
  /* A label may stand in a cue of its own, before the words. */
  if (writer.next_name)
    self->speaker = register_speaker (self, writer.next_name);
  return g_string_free (writer.markup, FALSE);
}

gchar *
cltts_cue_dup_text (const ClttsCue *self)
{
  g_autofree gchar *escaped = cltts_regex_replace ("<[^<>]*+>", self->markup, "");

  return cltts_markup_unescape_utf8 (escaped);
}

gchar *
cltts_cue_dup_speaker (const ClttsCue *self)
{
  g_auto (GStrv) groups = cltts_regex_fetch ("(?s)^<v ([^>]*+)>(?!.*<v (?!\\1>))", self->markup);

  return groups ? cltts_markup_unescape_utf8 (groups[1]) : NULL;
}

gboolean
cltts_cue_has_speech (const ClttsCue *self)
{
  g_autofree gchar *written = cltts_cue_dup_text (self);
  g_autoptr (ClttsText) text = cltts_text_from_utf8 (written);

  cltts_cue_remove_conventions (text);
  return cltts_text_has_alnum (text, 0, text->length);
}

void
cltts_cue_append (ClttsCue *self, const gchar *separator, const ClttsCue *next, const gchar *markup)
{
  g_autofree gchar *old = self->markup;
  const gchar *voice = g_str_has_suffix (old, "</v>") ? g_strrstr (old, "<v ") : NULL;
  gsize tag_size = voice ? strcspn (voice, ">") + 1 : 0;
  glong offset, shift;

  /* A new <v> would end the sentence, so the same speaker's old one is continued. */
  if (voice && strncmp (voice, markup, tag_size) == 0) {
    old[strlen (old) - strlen ("</v>")] = '\0';
    markup += tag_size;
  }
  self->markup = g_strconcat (old, separator, markup, NULL);

  offset = g_utf8_strlen (old, -1);
  if (!self->parts)
    self->parts = g_array_new (FALSE, FALSE, sizeof (ClttsCuePart));
  g_array_append_vals (self->parts, &(ClttsCuePart){ offset, next->start }, 1);
  shift = g_utf8_strlen (self->markup, -1) - g_utf8_strlen (next->markup, -1);
  for (guint i = 0; next->parts && i < next->parts->len; i++) {
    ClttsCuePart part = g_array_index (next->parts, ClttsCuePart, i);

    part.offset = MAX (part.offset + shift, offset);
    g_array_append_val (self->parts, part);
  }
}

void
cltts_cues_add (ClttsSubtitles *self, const ClttsRawCue *cue)
{
  g_auto (GStrv) lines = get_lines (cue->text);
  g_autofree gchar *joined = g_strjoinv ("\n", lines);
  /* Cues are compared without regard to the kind and the number of their spaces. */
  g_autofree gchar *text = cltts_regex_replace ("\\h++", joined, " ");
  const gchar *addition = find_addition (self, cue, text);
  g_auto (GStrv) added_lines = addition ? g_strsplit (addition, "\n", -1) : NULL;
  ClttsCue *last =
      self->cues->len ? &g_array_index (self->cues, ClttsCue, self->cues->len - 1) : NULL;
  g_autofree gchar *markup = NULL;

  if (!*text)
    return;
  self->is_rolling |= cltts_regex_matches (WORD_TIME, cue->text);
  markup = write_lines (self, addition ? added_lines : lines + count_repeated (self, cue, text));
  if (addition && last && last->end >= self->last_end) {
    last->end = MAX (last->end, cue->end);
    if (*markup)
      cltts_cue_append (last, *addition == ' ' ? " " : "",
          &(ClttsCue){ .start = cue->start, .markup = markup }, markup);
  } else if (*markup) {
    g_array_append_vals (self->cues,
        &(ClttsCue){ .start = cue->start, .end = cue->end, .markup = g_strdup (markup) }, 1);
  }

  self->is_growing = addition && *addition;
  self->last_start = cue->start;
  self->last_end = cue->end;
  g_free (self->last_styled_text);
  self->last_styled_text = g_strdup (cue->text);
  g_free (self->last_text);
  self->last_text = g_steal_pointer (&text);
}
