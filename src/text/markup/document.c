#include "src/text/markup/document.h"

#include "opencl/base/macros.h"
#include "src/text/core/decoder.h"
#include "src/text/core/language-code.h"

/* A huge buffer is decoded piece by piece, so that memory stays flat. */
#define PIECE 4096

struct _ClttsDocument {
  ClttsDecoder *decoder;
  ClttsMarkup *markup; /* NULL if the dialect has no tags */
  ClttsDialect *dialect;
  ClttsComposer *composer;
  gunichar last, before_last; /* of the input */
};

static ClttsDialect *
new_dialect (const ClttsDocumentParams *params)
{
  if (params->format == CLTTS_FORMAT_SSML)
    return cltts_ssml_new ();
  if (params->format == CLTTS_FORMAT_PANGO || params->composer.is_cue)
    return cltts_cue_dialect_new (params->composer.is_cue, params->format == CLTTS_FORMAT_PANGO);
  return cltts_markdown_new ();
}

ClttsDocument *
cltts_document_new (const ClttsDocumentParams *params, GError **error)
{
  ClttsDecoder *decoder = cltts_decoder_new (params->encoding, error);
  ClttsDocument *self;

  if (!decoder)
    return NULL;
  self = cltts_new (ClttsDocument, .decoder = decoder, .markup = NULL,
      .dialect = new_dialect (params), .composer = cltts_composer_new (&params->composer));
  self->dialect->composer = self->composer;
  self->dialect->options = params->composer.options;
  self->dialect->on_malformed = params->on_malformed;
  self->dialect->user_data = params->composer.user_data;
  if (params->inline_tags && params->format == CLTTS_FORMAT_PLAIN && !params->composer.is_cue)
    self->dialect = cltts_inline_tags_new (self->dialect, params->inline_tags);
  if (self->dialect->handler.tag)
    self->markup = cltts_markup_new (&self->dialect->handler, self->dialect);
  return self;
}

void
cltts_document_free (ClttsDocument *self)
{
  cltts_decoder_free (self->decoder);
  g_clear_pointer (&self->markup, cltts_markup_free);
  self->dialect->free (self->dialect);
  cltts_composer_free (self->composer);
  g_free (self);
}

static void
push_char (ClttsDocument *self, ClttsChar c, ClttsPassageKind kind)
{
  const ClttsTextOptions *options = self->dialect->options;

  self->before_last = self->last;
  self->last = c.c;
  if (kind == CLTTS_PASSAGE_UNPARSED && self->markup)
    cltts_markup_push (self->markup, c);
  else if (kind == CLTTS_PASSAGE_UNPARSED)
    self->dialect->handler.text (self->dialect, c);
  else if (kind != CLTTS_PASSAGE_CODE || !options->skips_code)
    cltts_composer_push (self->composer, c);
}

static gboolean
push_bytes (
    ClttsDocument *self, const guint8 *data, gsize size, ClttsPassageKind kind, GError **error)
{
  gboolean ok = TRUE;

  for (gsize done = 0; ok && done < size; done += PIECE) {
    g_autoptr (ClttsText) text = cltts_text_new ();

    ok = cltts_decoder_push (self->decoder, data + done, MIN (PIECE, size - done), text, error);
    for (guint i = 0; i < text->length; i++)
      push_char (self, text->chars[i], kind);
  }
  return ok;
}

gboolean
cltts_document_push (ClttsDocument *self, const guint8 *data, gsize size, GError **error)
{
  return push_bytes (self, data, size, CLTTS_PASSAGE_UNPARSED, error);
}

static void
start_passage (ClttsDocument *self, const ClttsPassage *passage, const gchar *main_language)
{
  const gchar *language = passage->language ? passage->language : main_language;

  /* A book that says "en" must not take the British way of reading dates from a British voice. */
  if (!passage->voice && cltts_language_code_is_same (language, self->dialect->options->language))
    language = NULL;
  if (passage->before > CLTTS_BREAK_NONE)
    cltts_composer_break (self->composer, passage->before);
  cltts_composer_set_voice_markup (self->composer,
      &(ClttsVoiceMarkup){ .speaker = passage->speaker,
          .voice = passage->voice,
          .language = language,
          .prosody = CLTTS_USUAL_PROSODY });
  cltts_composer_set_literal (
      self->composer, passage->kind != CLTTS_PASSAGE_UNPARSED && !passage->has_markers);
}

/* Returns: the first character of @text that is not white space */
static gunichar
find_visible (const gchar *text, gsize size)
{
  while (size > 1 && g_ascii_isspace (*text)) {
    text++;
    size--;
  }
  return size > 0 ? g_utf8_get_char_validated (text, (gssize) size) : ' ';
}

gboolean
cltts_document_push_parsed (ClttsDocument *self, const ClttsParsedText *parsed, GError **error)
{
  const ClttsPassage *passages = (const ClttsPassage *) parsed->passages->data;
  guint count = parsed->passages->len;

  for (guint i = 0; i < count; i++) {
    gsize end = i + 1 < count ? MIN (passages[i + 1].start, parsed->size) : parsed->size;
    gsize start = MIN (passages[i].start, end);
    gboolean ends_block = i + 1 < count && passages[i + 1].before > CLTTS_BREAK_NONE;

    if (i > 0 && passages[i].before == CLTTS_BREAK_NONE &&
        passages[i].speaker != passages[i - 1].speaker)
      cltts_composer_cut (self->composer, find_visible (parsed->text + start, end - start));
    start_passage (self, &passages[i], parsed->language);
    if (!push_bytes (
            self, (const guint8 *) parsed->text + start, end - start, passages[i].kind, error))
      return FALSE;
    if (ends_block && passages[i].kind != CLTTS_PASSAGE_PROSE)
      cltts_composer_end_block (self->composer);
  }
  return TRUE;
}

guint64
cltts_document_get_offset (const ClttsDocument *self)
{
  return cltts_decoder_get_offset (self->decoder);
}

gboolean
cltts_document_is_between_sentences (const ClttsDocument *self)
{
  return cltts_composer_is_empty (self->composer);
}

gboolean
cltts_document_is_hiding (const ClttsDocument *self)
{
  return self->dialect->is_hiding && self->dialect->is_hiding (self->dialect);
}

gboolean
cltts_document_may_end_inside_word (const ClttsDocument *self)
{
  gunichar last = self->last;

  if (cltts_char_is_ideograph (last))
    return FALSE;
  if (g_unichar_isalnum (last) || g_unichar_ismark (last))
    return TRUE;
  /* "1," may go on as "1,200", "can'" as "can't", and "$" with its amount. */
  if (cltts_char_in (last, ".,:"))
    return g_unichar_isdigit (self->before_last);
  return cltts_char_in (last, "'’-/@#°") || g_unichar_type (last) == G_UNICODE_CURRENCY_SYMBOL;
}

void
cltts_document_release (ClttsDocument *self)
{
  self->dialect->drain (self->dialect, FALSE);
  cltts_composer_break (self->composer, CLTTS_BREAK_NONE);
  cltts_composer_start_turn (self->composer, FALSE);
}

void
cltts_document_end_turn (ClttsDocument *self)
{
  if (self->markup)
    cltts_markup_finish (self->markup);
  self->dialect->drain (self->dialect, TRUE);
  cltts_composer_break (self->composer, CLTTS_BREAK_SENTENCE);
  cltts_composer_start_turn (self->composer, TRUE);
}

void
cltts_document_end_text (ClttsDocument *self)
{
  if (self->dialect->finish)
    self->dialect->finish (self->dialect);
  cltts_document_end_turn (self);
}

gboolean
cltts_document_finish (ClttsDocument *self, GError **error)
{
  cltts_document_end_text (self);
  return cltts_decoder_finish (self->decoder, error);
}
