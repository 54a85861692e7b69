/* From each "<" or "[" on, the text is held for as long as it may still become a tag. So a tag may
 * arrive in any number of pieces, and even outlast a flush. */
#include "src/text/markup/inline-tags.h"

#include "opencl/base/regex.h"

#define MAX_HELD 512
#define NUMBER "(?:\\d++\\.?\\d*+|\\.\\d++)"
#define ATTRIBUTES "(?:\\s[^<>]*)?"

typedef struct {
  ClttsDialect parent;
  ClttsInlineTags tags;
  ClttsDialect *markdown, *ssml;
  ClttsMarkup *tokenizer; /* in front of the SSML dialect */
  ClttsText *held;
} InlineTags;

/* Gives the SSML dialect markup that stands for the held tag. The arguments are escaped. */
static void G_GNUC_PRINTF (2, 3) write_ssml (InlineTags *self, const gchar *format, ...)
{
  g_autofree gchar *ssml = NULL;
  va_list args;

  va_start (args, format);
  ssml = g_markup_vprintf_escaped (format, args);
  va_end (args);
  for (const gchar *p = ssml; *p; p = g_utf8_next_char (p))
    cltts_markup_push (self->tokenizer,
        (ClttsChar){ .c = g_utf8_get_char (p), .offset = self->held->chars[0].offset });
}

/* Each of these gets the tag as written, and then its pattern's groups. */

static void
take_ssml (InlineTags *self, GStrv groups)
{
  for (glong i = 0, length = g_utf8_strlen (groups[0], -1); i < length; i++)
    cltts_markup_push (self->tokenizer, self->held->chars[i]);
  cltts_markup_finish (self->tokenizer);
}

static void
take_pause (InlineTags *self, GStrv groups)
{
  write_ssml (self, "<break time='%s%s'/>", groups[1], groups[2] && *groups[2] ? "ms" : "s");
}

static void
take_pronunciation (InlineTags *self, GStrv groups)
{
  const gchar *alphabet = self->parent.options->alphabet;

  write_ssml (self, "<phoneme alphabet='%s' ph='%s'>", alphabet ? alphabet : "ipa", groups[2]);
  for (glong i = 0; i < g_utf8_strlen (groups[1], -1); i++)
    self->ssml->handler.text (self->ssml, self->held->chars[1 + i]);
  write_ssml (self, "</phoneme>");
}

/* Both tags last until the next of their kind, and a voice also ends a rate. */
static void
take_voice (InlineTags *self, GStrv groups)
{
  write_ssml (self, "</prosody></voice><voice name='%s'>", groups[1]);
}

static void
take_rate (InlineTags *self, GStrv groups)
{
  write_ssml (self, "</prosody><prosody rate='%s'>", groups[1]);
}

/* The first rule that matches counts. */
static const struct {
  ClttsInlineTags kind;
  const gchar *pattern;
  void (*take) (InlineTags *self, GStrv groups); /* NULL drops the tag */
} rules[] = {
  { CLTTS_TAGS_ELEVENLABS, "(?i)<phoneme" ATTRIBUTES "(?<!/)>[^<>]{0,100}</phoneme\\s*>",
      take_ssml },
  { CLTTS_TAGS_ELEVENLABS, "(?i)</?phoneme" ATTRIBUTES ">" },
  { CLTTS_TAGS_ELEVENLABS, "(?i)</?break" ATTRIBUTES "/?>", take_ssml },
  /* Up to six words, unless they are the text of a Markdown link. */
  { CLTTS_TAGS_ELEVENLABS, "\\[\\pL[\\pL'’-]++(?:,? [\\pL'’-]++){0,5}\\](?!\\()" },
  { CLTTS_TAGS_SSML, "(?i)<(sub|say-as)" ATTRIBUTES ">[^<>]{0,200}</\\1\\s*>", take_ssml },
  { CLTTS_TAGS_SSML, "(?i)</?(?:speak|p|s|lang|voice|prosody|emphasis|mark)" ATTRIBUTES "/?>",
      take_ssml },
  { CLTTS_TAGS_KOKORO, "(?i)\\[pause: *+(" NUMBER ") *+(m?)s\\]", take_pause },
  { CLTTS_TAGS_KOKORO, "\\[([^\\[\\]\\n]{1,100})\\]\\(/([^/\\n]++)/\\)", take_pronunciation },
  { CLTTS_TAGS_KOKORO_VOICES, CLTTS_VOICE_TAG, take_voice },
  { CLTTS_TAGS_KOKORO_VOICES, "(?i)\\[rate: *+(" NUMBER ") *+\\]", take_rate },
};

/* Deals with the start of the held text. @may_grow: more text may still complete a tag
 * Returns: the number of characters that are done with; 0 if that is still open */
static guint
take_start (InlineTags *self, gboolean may_grow)
{
  gboolean may_be_tag =
      cltts_char_in (self->held->chars[0].c, "<[") && !self->markdown->is_hiding (self->markdown);
  g_autofree gchar *text = may_be_tag ? cltts_text_to_utf8 (self->held) : NULL;
  GRegexMatchFlags flags = G_REGEX_MATCH_ANCHORED | (may_grow ? G_REGEX_MATCH_PARTIAL_HARD : 0);

  for (guint i = 0; may_be_tag && i < G_N_ELEMENTS (rules); i++) {
    g_autoptr (GMatchInfo) match = NULL;
    g_auto (GStrv) groups = NULL;

    if (!(rules[i].kind & self->tags))
      continue;
    if (!g_regex_match (cltts_regex (rules[i].pattern), text, flags, &match)) {
      if (g_match_info_is_partial_match (match))
        return 0;
      continue;
    }
    groups = g_match_info_fetch_all (match);
    if (rules[i].take) {
      cltts_markdown_pass_held (self->markdown);
      rules[i].take (self, groups);
    }
    return g_utf8_strlen (groups[0], -1);
  }
  self->markdown->handler.text (self->markdown, self->held->chars[0]);
  return 1;
}

static void
take_held (InlineTags *self, gboolean may_grow)
{
  guint count;

  while (self->held->length > 0 &&
      (count = take_start (self, may_grow && self->held->length < MAX_HELD))) {
    self->held->length -= count;
    memmove (self->held->chars, self->held->chars + count, self->held->length * sizeof (ClttsChar));
  }
}

static void
push (gpointer data, ClttsChar c)
{
  InlineTags *self = data;

  cltts_text_append (self->held, c.c, c.offset);
  take_held (self, TRUE);
}

/* The SSML dialect is not drained, so that a voice or a prosody outlasts a flush. */
static void
drain (gpointer data, gboolean for_good)
{
  InlineTags *self = data;

  self->markdown->drain (self->markdown, for_good);
}

static gboolean
is_hiding (gconstpointer data)
{
  const InlineTags *self = data;

  return self->markdown->is_hiding (self->markdown);
}

static void
finish (gpointer data)
{
  InlineTags *self = data;

  take_held (self, FALSE);
  self->markdown->finish (self->markdown);
}

static void
inline_tags_free (gpointer data)
{
  g_autofree InlineTags *self = data;

  cltts_markup_free (self->tokenizer);
  self->ssml->free (self->ssml);
  self->markdown->free (self->markdown);
  cltts_text_free (self->held);
}

ClttsDialect *
cltts_inline_tags_new (ClttsDialect *markdown, ClttsInlineTags tags)
{
  InlineTags *self = g_new (InlineTags, 1);
  ClttsDialect *ssml = cltts_ssml_new ();

  *self = (InlineTags){ .parent = { .handler = { .text = push },
                            .drain = drain,
                            .is_hiding = is_hiding,
                            .finish = finish,
                            .free = inline_tags_free },
    .tags = tags,
    .markdown = markdown,
    .ssml = ssml,
    .tokenizer = cltts_markup_new (&ssml->handler, ssml),
    .held = cltts_text_new () };
  self->parent.composer = ssml->composer = markdown->composer;
  self->parent.options = ssml->options = markdown->options;
  ssml->on_malformed = markdown->on_malformed;
  ssml->user_data = markdown->user_data;
  return &self->parent;
}
