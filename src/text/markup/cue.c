/* The dialect of subtitle cues and of Pango markup. It takes the speakers from <v> tags, and drops
 * what is only there for the eye: styles, dialogue dashes and sound cues such as "[door slams]". */
#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/text/core/rewrite.h"
#include "src/text/markup/dialect.h"

/* The rules below put this control character where another person starts to speak. */
#define TURN "\036"
#define LINE_START "(?:^|(?<=[\\n\\r" TURN "]))"

typedef struct {
  ClttsDialect parent;
  gboolean is_cue;
  gboolean in_ruby_text; /* inside <rt>, which gives the reading of the characters before it */
  ClttsText *held;       /* the current speaker's text, kept until the rules can see all of it */
} CueDialect;

/* After an override such as {\p1}, the text is the outline of a shape, up to a {\p0}. */
#define DRAWING \
  "\\{(?=[^{}]*+\\})(?>[^{}]*\\\\p(?=[0-9]))0*+[1-9][^{}]*+\\}(?:[^{]++|\\{(?![^{}]*\\\\p0))*+"

static const ClttsRule override_rules[] = {
  { DRAWING, "" },
  { "(?i)\\{(?:\\\\|[ycfsp]:)[^{}]*+\\}|\\{/?[ibu]\\}", "" },
  { "<(?:[0-9]{1,4}:){1,2}[0-9]{2}\\.[0-9]{3}>", "" },
  { "\\\\[Nn]", "\n" },
  { "\\\\h", " " },
  { NULL },
};

void
cltts_cue_remove_overrides (ClttsText *text)
{
  static ClttsRules rules = { .rules = override_rules, .needs = "[<{\\\\]" };

  cltts_rewrite (text, &rules, NULL);
}

/* Parentheses hold speech too, such as a whispered aside. So they only count as a sound cue if they
 * have no sentence punctuation and no personal word, and look like one of these:
 * (DOOR SLAMS), (Wind howling through the trees), or a whole cue such as (le vent souffle). */
static gboolean
drop_sound_cue (const ClttsMatch *match, GString *out)
{
  const gchar *words = match->group[1];
  gboolean is_whole_cue = match->start == match->text && cltts_match_precedes (match, "\\s*+$");

  g_string_append_c (out, ' ');
  if (cltts_regex_matches ("^\\P{Ll}*+$", words))
    return cltts_regex_matches ("\\p{Lu}{2}", words);
  if (cltts_regex_matches (
          "(?i)\\b(?:I|me|my|we|us|our|you|your|he|she|they|it|this|that|is|was)\\b", words))
    return FALSE;
  return (is_whole_cue && g_unichar_islower (g_utf8_get_char (words))) ||
      cltts_regex_matches (
          "^(?:\\S++\\s++){0,3}\\pL{2,16}(?:s|ing|ter|ause|sic|ound|oise)\\b", words);
}

static const ClttsRule convention_rules[] = {
  { "\\[[^][]{0,255}\\]:?|【[^【】]{0,255}】", " " },
  { "[♩-♯]", " " },
  { "(?:" LINE_START "|(?<=[.!?] ))[ \\t]{0,16}(?:[-‐–—](?![-0-9])|>>+)", TURN },
  { LINE_START " {0,16}\\(\\s*+([^().!?…]{2,128})\\)", NULL, drop_sound_cue },
  { NULL },
};

void
cltts_cue_remove_conventions (ClttsText *text)
{
  static ClttsRules rules = { .rules = convention_rules };

  cltts_rewrite (text, &rules, NULL);
}

static void
drain (gpointer data, gboolean for_good)
{
  CueDialect *self = data;

  /* GStreamer's subparse escapes a file's own entities, and WebVTT's karaoke times, once more. */
  if (self->parent.handler.tag)
    cltts_markup_unescape (self->held);
  /* A demuxer's cues reach the element without passing through our subtitle reader. */
  cltts_cue_remove_overrides (self->held);
  if (self->parent.options->normalize)
    cltts_cue_remove_conventions (self->held);

  for (guint i = 0; i < self->held->length; i++) {
    if (cltts_char_in (self->held->chars[i].c, TURN))
      cltts_composer_break (self->parent.composer, CLTTS_BREAK_SENTENCE);
    else
      cltts_composer_push (self->parent.composer, self->held->chars[i]);
  }
  self->held->length = 0;
}

static void
push (gpointer data, ClttsChar c)
{
  CueDialect *self = data;

  if (self->in_ruby_text)
    return;
  if (self->is_cue)
    cltts_text_append (self->held, c.c, c.offset);
  else
    cltts_composer_push (self->parent.composer, c);
}

static void
handle_tag (gpointer data, const ClttsTag *tag)
{
  CueDialect *self = data;

  if (g_str_equal (tag->name, "v")) {
    g_autofree gchar *once = cltts_markup_unescape_utf8 (tag->rest);
    g_autofree gchar *name = cltts_markup_unescape_utf8 (once);

    drain (self, FALSE);
    cltts_composer_set_voice_markup (self->parent.composer,
        &(ClttsVoiceMarkup){
            .speaker = !tag->closes && *name ? name : NULL, .prosody = CLTTS_USUAL_PROSODY });
  } else if (g_str_equal (tag->name, "rt") || g_str_equal (tag->name, "ruby")) {
    self->in_ruby_text = !tag->closes && g_str_equal (tag->name, "rt");
  } else if (g_str_equal (tag->name, "br")) {
    push (self, (ClttsChar){ .c = '\n', .offset = tag->offset });
  }
}

static void
cue_dialect_free (gpointer data)
{
  cltts_text_free (((CueDialect *) data)->held);
  g_free (data);
}

ClttsDialect *
cltts_cue_dialect_new (gboolean is_cue, gboolean has_tags)
{
  CueDialect *self = cltts_new (CueDialect,
      .parent = { .handler = { .text = push, .tag = has_tags ? handle_tag : NULL },
          .drain = drain,
          .free = cue_dialect_free },
      .is_cue = is_cue, .held = cltts_text_new ());

  return &self->parent;
}
