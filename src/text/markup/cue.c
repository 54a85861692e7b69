/* Subtitles: who speaks, and what is there for the eye alone. */
#include "src/text/core/rewrite.h"
#include "src/text/markup/dialect.h"

/* Stands where another person starts to speak. */
#define TURN "\036"
#define LINE_START "(?:^|(?<=[\\n\\r" TURN "]))"

typedef struct {
  ClttsDialect parent;
  gboolean cues;
  gboolean has_tags;
  gboolean in_ruby_text; /* which repeats what it stands above */
  ClttsText *held;       /* of one speaker */
} Captions;

/* SubStation's overrides and WebVTT's karaoke times, which subparse lets through. */
static const ClttsRule markup_rules[] = {
  { "\\{(?:\\\\|[yYcCfFsSpP]:)[^{}]{0,255}\\}", "" },
  { "<(?:[0-9]{1,4}:){1,2}[0-9]{2}\\.[0-9]{3}>", "" },
  { "\\\\[Nn]", "\n" },
  { "\\\\h", " " },
  { NULL },
};

static const ClttsRule convention_rules[] = {
  { "\\[[^][]{0,255}\\]:?|【[^【】]{0,255}】", " " },
  { "[♩-♯]", " " },
  { "(?:" LINE_START "|(?<=[.!?] ))[ \\t]{0,16}(?:[-‐–—](?![-0-9])|>>+)", TURN },
  /* Brackets hold speech too, so only what looks like "(door slams)" goes. */
  { LINE_START
      " {0,16}\\((?:[\\p{Lu} ,'-]{2,64}|(?:\\p{Ll}{1,16} ){0,2}\\pL{2,16}(?:s|ing|ter|ause|sic)"
      "(?: \\p{Ll}{1,16}ly)?)\\)",
      " " },
  { NULL },
};

static void
drain (gpointer data, gboolean for_good)
{
  static ClttsRules markup = { .rules = markup_rules }, conventions = { .rules = convention_rules };
  Captions *self = data;

  /* subparse escapes what was escaped already. */
  if (self->has_tags)
    cltts_markup_unescape (self->held);
  cltts_rewrite (self->held, &markup, NULL);
  if (self->parent.options->normalize)
    cltts_rewrite (self->held, &conventions, NULL);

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
  Captions *self = data;

  if (self->in_ruby_text)
    return;
  if (self->cues)
    cltts_text_append (self->held, c.c, c.offset);
  else
    cltts_composer_push (self->parent.composer, c);
}

static void
handle_tag (gpointer data, const ClttsTag *tag)
{
  Captions *self = data;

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
captions_free (gpointer data)
{
  cltts_text_free (((Captions *) data)->held);
  g_free (data);
}

ClttsDialect *
cltts_captions_new (gboolean cues, gboolean has_tags)
{
  Captions *self = g_new (Captions, 1);

  *self = (Captions){ .parent = { .handler = { .text = push, .tag = has_tags ? handle_tag : NULL },
                          .drain = drain,
                          .free = captions_free },
    .cues = cues,
    .has_tags = has_tags,
    .held = cltts_text_new () };
  return &self->parent;
}
