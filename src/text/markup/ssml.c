/* SSML. A tag that is not known here is left out, and its text is spoken. */
#include <math.h>

#include "opencl/base/macros.h"
#include "src/phonemes/arpabet.h"
#include "src/phonemes/espeak.h"
#include "src/text/core/language-code.h"
#include "src/text/markup/dialect.h"
#include "src/text/reading/language.h"

#define MAX_DEPTH 64
#define MAX_BREAK (60 * G_TIME_SPAN_SECOND)
/* The characters of a pronunciation that stand in for a text that it lacks. */
#define MAX_STAND_IN 100
/* It is a letter of no language, so that no rule rewrites it. */
#define STAND_IN_LETTER 0x0294
#define MAX_RATE 16.0
#define MAX_VOLUME 10.0
#define MAX_PITCH 24.0

/* An open element that changes the voice, the prosody or the language. */
typedef struct {
  gchar *voice;
  const gchar *name;     /* static */
  const gchar *language; /* interned; nullable */
  ClttsProsody prosody;
} Scope;

typedef struct {
  ClttsDialect parent;
  GArray *scopes;
  guint excess; /* scopes beyond the deepest, which change nothing */
  /* The open <sub>, <say-as> or <phoneme>, and its text so far. */
  gchar *name;
  gchar *attributes;
  guint64 offset;
  ClttsText *content;
} Ssml;

typedef struct {
  const gchar *name;
  gdouble value;
} Keyword;

static gdouble
look_up (const Keyword *keywords, const gchar *name)
{
  while (keywords->name && g_strcmp0 (keywords->name, name) != 0)
    keywords++;
  return keywords->value;
}

static GTimeSpan
read_break (const ClttsTag *tag)
{
  static const Keyword strengths[] = { { "none", 0 }, { "x-weak", 0.05 }, { "weak", 0.15 },
    { "strong", 0.6 }, { "x-strong", 1 }, { NULL, 0.3 } };
  g_autofree gchar *time = cltts_tag_dup_attribute (tag, "time");
  g_autofree gchar *strength = cltts_tag_dup_attribute (tag, "strength");
  gchar *unit = NULL;
  gdouble seconds = time ? g_ascii_strtod (time, &unit) : -1;

  if (unit == time || !(seconds >= 0))
    seconds = look_up (strengths, strength);
  else if (g_ascii_strcasecmp (g_strstrip (unit), "s") != 0)
    seconds /= 1000;
  return (GTimeSpan) MIN (seconds * G_TIME_SPAN_SECOND + 0.5, MAX_BREAK);
}

static gdouble
read_rate (const gchar *rate)
{
  static const Keyword rates[] = { { "x-slow", 0.5 }, { "slow", 0.75 }, { "fast", 1.25 },
    { "x-fast", 1.75 }, { NULL, 1 } };
  gchar *unit;
  gdouble value = g_ascii_strtod (rate, &unit);

  if (*unit == '%')
    value = value / 100 + (*rate == '+' || *rate == '-');
  return unit != rate && value > 0 ? value : look_up (rates, rate);
}

/* Returns: the factor inside the tag, where it is @outer around it. Names and plain numbers, which
 * go up to 100, are absolute, and changes with a sign or a unit are relative. */
static gdouble
read_volume (const gchar *volume, gdouble outer)
{
  static const Keyword volumes[] = { { "silent", 0 }, { "x-soft", 0.25 }, { "soft", 0.5 },
    { "medium", 1 }, { "default", 1 }, { "loud", 1.5 }, { "x-loud", 2 }, { NULL, -1 } };
  gboolean has_sign = *volume == '+' || *volume == '-';
  gchar *unit;
  gdouble value = g_ascii_strtod (volume, &unit);

  if (unit == volume || !isfinite (value))
    return look_up (volumes, volume) < 0 ? outer : look_up (volumes, volume);
  if (g_ascii_strcasecmp (g_strstrip (unit), "dB") == 0)
    return outer * pow (10, MIN (value, 100) / 20);
  if (*unit == '%')
    return outer * (value / 100 + has_sign);
  return value / 100 + (has_sign ? outer : 0);
}

/* Returns: the change in semitones. One in hertz gives none, since no voice's own pitch is known.
 */
static gdouble
read_pitch (const gchar *pitch)
{
  static const Keyword pitches[] = { { "x-low", -4 }, { "low", -2 }, { "high", 2 }, { "x-high", 4 },
    { NULL, 0 } };
  gchar *unit;
  gdouble value = g_ascii_strtod (pitch, &unit);

  if (unit == pitch || !isfinite (value))
    return look_up (pitches, pitch);
  if (g_ascii_strcasecmp (g_strstrip (unit), "st") == 0)
    return value;
  return *unit == '%' && value > -100 ? 12 * log2 (1 + value / 100) : 0;
}

static ClttsProsody
read_prosody (const ClttsTag *tag, ClttsProsody outer)
{
  g_autofree gchar *rate = cltts_tag_dup_attribute (tag, "rate");
  g_autofree gchar *volume = cltts_tag_dup_attribute (tag, "volume");
  g_autofree gchar *pitch = cltts_tag_dup_attribute (tag, "pitch");
  const ClttsProsody inner = {
    .rate = outer.rate * read_rate (rate ? rate : ""),
    .volume = volume ? read_volume (g_strstrip (volume), outer.volume) : outer.volume,
    .pitch = outer.pitch + (pitch ? read_pitch (g_strstrip (pitch)) : 0),
  };

  return (ClttsProsody){
    .rate = CLAMP (inner.rate, 1 / MAX_RATE, MAX_RATE),
    .volume = CLAMP (inner.volume, 0, MAX_VOLUME),
    .pitch = CLAMP (inner.pitch, -MAX_PITCH, MAX_PITCH),
  };
}

static Scope
get_scope (const Ssml *self)
{
  return self->scopes->len ? g_array_index (self->scopes, Scope, self->scopes->len - 1)
                           : (Scope){ .voice = NULL, .prosody = CLTTS_USUAL_PROSODY };
}

static void
apply_scope (Ssml *self)
{
  Scope scope = get_scope (self);

  cltts_composer_set_voice_markup (self->parent.composer,
      &(ClttsVoiceMarkup){ .speaker = NULL,
          .voice = scope.voice,
          .language = scope.language,
          .prosody = scope.prosody });
}

static void
open_scope (Ssml *self, const ClttsTag *tag, const gchar *name)
{
  g_autofree gchar *voice = cltts_tag_dup_attribute (tag, "name");
  g_autofree gchar *tagged = cltts_tag_dup_attribute (tag, "xml:lang");
  const gchar *language = tagged ? cltts_language_code_intern (tagged) : NULL;
  Scope outer = get_scope (self);

  /* A voice that is named speaks its own language, unless its tag names another. */
  if (!language && !voice)
    language = outer.language;
  g_array_append_vals (self->scopes,
      &(Scope){ .name = name,
          .language = language,
          .voice = g_strdup (voice ? voice : outer.voice),
          .prosody = read_prosody (tag, outer.prosody) },
      1);
}

/* Closes the innermost element called @name. Those inside it stay open, as their tags say. */
static void
close_scope (Ssml *self, const gchar *name)
{
  for (guint i = self->scopes->len; i-- > 0;) {
    if (g_array_index (self->scopes, Scope, i).name == name) {
      g_array_remove_index (self->scopes, i);
      return;
    }
  }
}

static void
handle_scope (Ssml *self, const ClttsTag *tag)
{
  static const gchar *const names[] = { "prosody", "voice", "lang", "speak", "p", "s", NULL };
  const gchar *const *name = names;

  while (*name && !g_str_equal (*name, tag->name))
    name++;
  if (!*name)
    return;
  /* Paragraphs and sentences do not nest, so the start of one ends the last. */
  if (tag->opens && cltts_is_listed (*name, " p s "))
    close_scope (self, *name);
  if (tag->opens && self->scopes->len == MAX_DEPTH)
    self->excess++;
  else if (tag->opens)
    open_scope (self, tag, *name);
  if (tag->closes && self->excess > 0)
    self->excess--;
  else if (tag->closes)
    close_scope (self, *name);
  apply_scope (self);
}

/* All of @reading stands for the content. */
static void
replace_content (Ssml *self, const gchar *reading)
{
  guint length = self->content->length;
  guint64 start = length ? self->content->chars[0].offset : self->offset;
  guint64 last = length ? self->content->chars[length - 1].offset : self->offset;

  self->content->length = 0;
  cltts_text_append_instead (self->content, reading, start, last);
}

/* Appends the name of a mark or a symbol: in words if the language has a module, and else in
 * espeak-ng's phonemes. Returns: FALSE if it has none */
static gboolean
name_character (Ssml *self, ClttsText *out, ClttsChar c)
{
  const gchar *known = cltts_composer_get_language (self->parent.composer);
  const gchar *code = known ? known : "en";
  const ClttsLanguage *language = cltts_language_find (code);
  gchar utf8[8] = { 0 };
  g_autofree gchar *voice = cltts_espeak_name_voice (code);
  g_autofree gchar *ipa = NULL;
  const gchar *name;

  g_unichar_to_utf8 (c.c, utf8);
  name = language->character_names ? cltts_look_up (language->character_names, utf8) : NULL;
  if (name) {
    cltts_text_append_utf8 (out, name, c.offset);
    return TRUE;
  }
  ipa = self->parent.options->takes_ipa ? cltts_espeak_name_character (voice, c.c) : NULL;
  if (!ipa)
    return FALSE;
  /* Normalisation drops a mark, so a letter has to carry the pronunciation. */
  cltts_text_append (out, STAND_IN_LETTER, c.offset);
  cltts_composer_add_pronunciation (
      self->parent.composer, &(ClttsNote){ .start = c.offset, .end = c.offset + 1, .value = ipa });
  return TRUE;
}

/* @names_marks: FALSE if they only part groups of digits */
static void
spell_content (Ssml *self, gboolean names_marks)
{
  g_autoptr (ClttsText) letters = cltts_text_new ();

  for (guint i = 0; i < self->content->length; i++) {
    ClttsChar c = self->content->chars[i];
    gboolean is_named = names_marks && !g_unichar_isalnum (c.c) && !g_unichar_ismark (c.c) &&
        (c.c != ' ' || self->content->length == 1);

    if (i > 0 && !g_unichar_ismark (c.c))
      cltts_text_append (letters, ' ', self->content->chars[i - 1].offset);
    if (!is_named || !name_character (self, letters, c))
      cltts_text_append (
          letters, cltts_char_in (c.c, ".-") ? ',' : g_unichar_toupper (c.c), c.offset);
  }
  cltts_text_swap (self->content, letters);
}

static void
say_content_as (Ssml *self, const ClttsTag *tag)
{
  const gchar *code = cltts_composer_get_language (self->parent.composer);
  const ClttsLanguage *language = cltts_language_find (code);
  g_autofree gchar *kind = cltts_tag_dup_attribute (tag, "interpret-as");
  g_autofree gchar *format = cltts_tag_dup_attribute (tag, "format");
  g_autofree gchar *content = g_strstrip (cltts_text_to_utf8 (self->content));
  const ClttsSayAs request = { .content = content, .kind = kind, .format = format };
  g_autoptr (GString) reading = g_string_new (NULL);

  if (!kind)
    return;
  if (cltts_is_listed (kind, " characters character spell-out verbatim digits tts:char "))
    spell_content (self, !g_str_equal (kind, "digits"));
  else if (language->say_as (language, reading, &request, code))
    replace_content (self, reading->str);
}

static void
pronounce_content (Ssml *self, const ClttsTag *tag)
{
  g_autofree gchar *written_alphabet = cltts_tag_dup_attribute (tag, "alphabet");
  g_autofree gchar *alphabet = g_ascii_strdown (written_alphabet ? written_alphabet : "ipa", -1);
  g_autofree gchar *written = cltts_tag_dup_attribute (tag, "ph");
  gboolean is_arpabet = written && g_str_equal (alphabet, "cmu-arpabet");
  g_autofree gchar *phonemes = is_arpabet ? cltts_arpabet_to_ipa (written) : g_strdup (written);
  gboolean is_ipa = is_arpabet || g_str_equal (alphabet, "ipa");
  const ClttsText *content = self->content;

  if (!phonemes)
    return;
  /* A pronunciation needs some text to stand for, so one that has none stands for itself. */
  if (content->length == 0 &&
      (is_ipa || g_strcmp0 (alphabet, self->parent.options->alphabet) == 0)) {
    g_autofree gchar *start =
        g_utf8_substring (phonemes, 0, MIN (g_utf8_strlen (phonemes, -1), MAX_STAND_IN));

    replace_content (self, start);
  }
  if (content->length == 0)
    return;
  cltts_composer_add_pronunciation (self->parent.composer,
      &(ClttsNote){
          .start = content->chars[0].offset,
          .end = content->chars[content->length - 1].offset + 1,
          .value = phonemes,
          .alphabet = is_ipa ? NULL : alphabet,
      });
}

static void
end_element (Ssml *self)
{
  g_autofree gchar *name = g_steal_pointer (&self->name);
  g_autofree gchar *attributes = g_steal_pointer (&self->attributes);
  const ClttsTag tag = { .name = name, .rest = attributes };
  g_autofree gchar *alias = name ? cltts_tag_dup_attribute (&tag, "alias") : NULL;

  if (alias)
    replace_content (self, alias);
  else if (g_strcmp0 (name, "say-as") == 0)
    say_content_as (self, &tag);
  else if (g_strcmp0 (name, "phoneme") == 0)
    pronounce_content (self, &tag);
  for (guint i = 0; i < self->content->length; i++)
    cltts_composer_push (self->parent.composer, self->content->chars[i]);
  self->content->length = 0;
}

/* The element that is open was never closed. Its alias or pronunciation would take the place of
 * all the text since, so that text is read as it stands. */
static void
abandon_element (Ssml *self)
{
  g_autofree gchar *what = NULL;

  if (!self->name)
    return;
  what = g_strdup_printf ("an open <%s>", self->name);
  cltts_dialect_report_malformed (self, what, self->offset);
  g_clear_pointer (&self->name, g_free);
  end_element (self);
}

static void
push (gpointer data, ClttsChar c)
{
  Ssml *self = data;

  /* Line ends only lay out the markup. */
  if (g_unichar_isspace (c.c))
    c.c = ' ';
  if (self->content->length == CLTTS_MAX_SENTENCE)
    abandon_element (self);
  if (self->name)
    cltts_text_append (self->content, c.c, c.offset);
  else
    cltts_composer_push (self->parent.composer, c);
}

static void
handle_tag (gpointer data, const ClttsTag *tag)
{
  static const gchar *const rewriting[] = { "sub", "say-as", "phoneme", NULL };
  static const gchar *const structural[] = { "speak", "p", "s", NULL };
  Ssml *self = data;
  ClttsComposer *composer = self->parent.composer;

  if (g_strv_contains (structural, tag->name))
    abandon_element (self);
  if (g_strv_contains (rewriting, tag->name)) {
    if (tag->opens || g_strcmp0 (tag->name, self->name) != 0)
      abandon_element (self);
    if (tag->opens) {
      self->name = g_strdup (tag->name);
      self->attributes = g_strdup (tag->rest);
      self->offset = tag->offset;
    }
    if (tag->closes)
      end_element (self);
  } else if (g_str_equal (tag->name, "p")) {
    cltts_composer_break (composer, CLTTS_BREAK_PARAGRAPH);
  } else if (g_str_equal (tag->name, "s") || g_str_equal (tag->name, "speak")) {
    cltts_composer_break (composer, CLTTS_BREAK_SENTENCE);
  } else if (g_str_equal (tag->name, "break") && tag->opens) {
    cltts_composer_add_silence (composer, read_break (tag));
  } else if (g_str_equal (tag->name, "mark") && tag->opens) {
    g_autofree gchar *name = cltts_tag_dup_attribute (tag, "name");

    cltts_composer_add_mark (composer, tag->offset, name ? name : "");
  }
  handle_scope (self, tag);
}

static void
drain (gpointer data, gboolean for_good)
{
  Ssml *self = data;

  if (!for_good)
    return;
  abandon_element (self);
  g_array_set_size (self->scopes, 0);
  self->excess = 0;
  apply_scope (self);
}

static void
ssml_free (gpointer data)
{
  g_autofree Ssml *self = data;

  g_array_unref (self->scopes);
  cltts_text_free (self->content);
  g_free (self->name);
  g_free (self->attributes);
}

ClttsDialect *
cltts_ssml_new (void)
{
  Ssml *self = cltts_new (Ssml,
      .parent = { .handler = { .text = push,
                      .tag = handle_tag,
                      .malformed = cltts_dialect_report_malformed },
          .drain = drain,
          .free = ssml_free },
      .scopes = cltts_string_owning_array_new (Scope, voice), .content = cltts_text_new ());

  return &self->parent;
}
