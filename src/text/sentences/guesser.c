#include "src/text/sentences/guesser.h"

#include "src/text/reading/language.h"

/* The weight that a word keeps with each later one. It halves in about 70 words. */
#define DECAY 0.99
/* By how many words a language must lead all others. It is just under 2, to allow for the decay. */
#define MARGIN 1.5
/* The same for a sentence in a text of another language, where it may only quote a title. */
#define SWITCHING_MARGIN 2.5
/* The weight of a word that only one language has. */
#define OWN_WORD 2

/* Common words of the other languages that models speak in Latin or Cyrillic letters. They keep a
 * text from being taken for a neighbouring language that has a module. */
static const gchar other_words[] =
    " och att jag är har inte det som på för med ett av till från vi du han hon en den de om men "
    "og jeg er ikke til fra på et hun af at koster kostar år ja on ei oli että minulla hän se ovat "
    "ve bir bu için ile değil var da ben dan yang di ini itu dengan untuk saya tidak ada ang ng sa "
    "mga na ay ako kwa ya wa ni katika za và của là có không je jsem ale pro az egy és nem hogy și "
    "în cu este amb els és per la el de i a se na to do si su "
    "nie vir ek jy hulle baie jou dit die van op "
    "та і це що є від для не на в з у до и а да за от по ";

enum { OTHER = CLTTS_N_LANGUAGES, N_SCORES };
G_STATIC_ASSERT (N_SCORES <= G_N_ELEMENTS ((ClttsGuesser){ 0 }.scores));

/* Whether no module's language is written in the script of @c. A Greek letter may be a symbol. */
static gboolean
is_of_other_script (gunichar c, guint length)
{
  GUnicodeScript script = g_unichar_get_script (c);

  return script != G_UNICODE_SCRIPT_LATIN && script != G_UNICODE_SCRIPT_CYRILLIC &&
      script != G_UNICODE_SCRIPT_COMMON && (script != G_UNICODE_SCRIPT_GREEK || length > 2);
}

/* Units and initials look like the shortest words of many languages. */
static gboolean
is_symbol (const ClttsGuesser *self, gboolean starts_sentence, gunichar next)
{
  if (g_unichar_isdigit (self->before) || cltts_char_in (self->before, "/\\"))
    return self->length <= 2;
  return self->length == 1 && self->is_capital &&
      (next == '.' || (!starts_sentence && self->word[0] != 'i'));
}

/* Inside a sentence, a word with a capital may belong to a title in another language. */
static gdouble
weigh_word (const ClttsLanguage *language, const gchar *word, gboolean may_be_quoted)
{
  if (language->own_words && cltts_is_listed (word, language->own_words))
    return may_be_quoted ? 0.5 : OWN_WORD;
  return cltts_is_listed (word, language->common_words);
}

static void
end_word (ClttsGuesser *self, gunichar next)
{
  g_autofree gchar *word = g_ucs4_to_utf8 (self->word, self->length, NULL, NULL, NULL);
  gboolean starts_sentence = !self->before || cltts_char_in (self->before, ".!?*#>");
  gdouble *english = &self->scores[CLTTS_ENGLISH_INDEX];

  if (!is_symbol (self, starts_sentence, next)) {
    for (guint i = 0; i < CLTTS_N_LANGUAGES; i++)
      self->scores[i] = DECAY * self->scores[i] +
          weigh_word (cltts_languages[i], word, self->is_capital && !starts_sentence);
    self->scores[OTHER] = DECAY * self->scores[OTHER] + cltts_is_listed (word, other_words);
    if (!g_str_is_ascii (word))
      *english = MAX (*english - 1, -MARGIN);
  }
  /* Such a script has no spaces, or few letters to a word, so that one run says much. */
  if (is_of_other_script (self->word[0], self->length))
    self->scores[OTHER] += OWN_WORD;
  self->before = self->word[0];
  self->length = 0;
}

void
cltts_guesser_push (ClttsGuesser *self, gunichar c)
{
  if (g_unichar_isalpha (c) && self->length < G_N_ELEMENTS (self->word)) {
    if (self->length == 0)
      self->is_capital = g_unichar_isupper (c);
    self->word[self->length++] = g_unichar_tolower (c);
    return;
  }
  if (g_unichar_ismark (c))
    return;
  if (self->length > 0)
    end_word (self, c);
  if (!g_unichar_isspace (c) && !cltts_char_in (c, "\"“„«("))
    self->before = c;
}

/* Returns: by how much the score at @index is above all others */
static gdouble
measure_lead (const ClttsGuesser *self, guint index)
{
  gdouble rival = 0;

  for (guint i = 0; i < N_SCORES; i++)
    rival = i == index ? rival : MAX (rival, self->scores[i]);
  return self->scores[index] - rival;
}

/* Returns: the index of the score that leads by @margin, or -1 */
static gint
find_leader (const ClttsGuesser *self, gdouble margin)
{
  for (guint i = 0; i < N_SCORES; i++) {
    if (measure_lead (self, i) >= margin)
      return (gint) i;
  }
  return -1;
}

static const gchar *
name_language (gint index)
{
  if (index < 0)
    return NULL;
  return index == OTHER ? "und" : cltts_languages[index]->code;
}

const gchar *
cltts_guesser_get_language (const ClttsGuesser *self)
{
  return name_language (find_leader (self, MARGIN));
}

const gchar *
cltts_guesser_judge_sentence (const ClttsGuesser *self, const ClttsText *sentence)
{
  gint usual = find_leader (self, MARGIN), own;
  ClttsGuesser alone = { 0 };

  for (guint i = 0; i <= sentence->length; i++)
    cltts_guesser_push (&alone, cltts_text_at (sentence, i));
  own = find_leader (&alone, usual < 0 ? MARGIN : SWITCHING_MARGIN);
  if (own >= 0)
    return name_language (own);
  /* A sentence that leans to another language than its text's is in doubt. */
  return usual >= 0 && measure_lead (&alone, usual) > -0.5 ? name_language (usual) : NULL;
}
