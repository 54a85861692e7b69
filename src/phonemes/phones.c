#include "src/phonemes/phones.h"

#include <string.h>

#include "src/text/core/text.h"

#define SILENCE "sil"
/* For a letter of a script that the table lacks: a mouth that is half open. */
#define NEUTRAL "E"
#define STRESSES "ˈˌ"
/* These are made in the throat, while the mouth already has the shape of the next vowel. */
#define GLOTTALS "hɦʔ"

/* Each row has IPA, and then the Cyrillic of the voices that take letters. A glide has the shape of
 * its vowel. */
static const struct {
  const gchar *viseme, *letters;
  gboolean is_vowel;
} shapes[] = {
  { "PP",
      "pbmɓʙʘβɸ"
      "пбм" },
  { "FF",
      "fvɱʋⱱ"
      "фв" },
  { "TH", "θð" },
  { "DD",
      "tdʈɖɗɾɽǀǃǁ"
      "тд" },
  { "kk", "kgɡcɟqɢxɣχçʝŋɴɠʄʛħʕʜʡʢɧǂ" GLOTTALS "кгґх" },
  { "CH",
      "ʃʒʧʤʂʐɕʑʨʥꭧ"
      "чжшщ" },
  { "SS",
      "szʦʣ"
      "сзц" },
  { "nn",
      "nɲɳlɫɭʎʟɬɮɺ"
      "нл" },
  { "RR",
      "rɹɻʀʁ"
      "р" },
  { "RR", "ɚɝ", TRUE },
  { "aa",
      "aɑɐæʌɶ"
      "ая",
      TRUE },
  { "E",
      "eɛεəᵊɜɘɤ"
      "еєэ",
      TRUE },
  { "ih",
      "iɪɨᵻɯ"
      "иіїы",
      TRUE },
  { "ih",
      "jɰ"
      "йь" },
  { "oh",
      "oɔɒøœɵɞ"
      "оё",
      TRUE },
  { "ou",
      "uʊyʏʉᵿ"
      "ую",
      TRUE },
  { "ou",
      "wʍɥ"
      "ў" },
};

/* Returns: a row of the table, or -1 */
static gint
find_shape (gunichar letter)
{
  gunichar bare[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];

  g_unichar_fully_decompose (letter, FALSE, bare, G_N_ELEMENTS (bare));
  for (guint i = 0; i < 2 * G_N_ELEMENTS (shapes); i++) {
    guint row = i % G_N_ELEMENTS (shapes);

    if (cltts_char_in (g_unichar_tolower (i == row ? letter : bare[0]), shapes[row].letters))
      return (gint) row;
  }
  return -1;
}

static gboolean
is_vowel (gunichar c)
{
  return find_shape (c) >= 0 && shapes[find_shape (c)].is_vowel;
}

static gboolean
is_sound (gunichar c)
{
  return find_shape (c) >= 0 ||
      (g_unichar_isalpha (c) && g_unichar_type (c) != G_UNICODE_MODIFIER_LETTER);
}

GArray *
cltts_phones_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (ClttsPhone));
}

/* Returns: (nullable) */
static ClttsPhone *
get_last (const GArray *phones)
{
  return phones->len > 0 ? &g_array_index (phones, ClttsPhone, phones->len - 1) : NULL;
}

/* espeak-ng writes an affricate as two letters. */
static gboolean
ends_affricate (const ClttsPhone *last, gunichar c)
{
  return (g_str_equal (last->ipa, "t") && cltts_char_in (c, "ʃɕʂ")) ||
      (g_str_equal (last->ipa, "d") && cltts_char_in (c, "ʒʑʐ"));
}

void
cltts_phones_add (GArray *phones, const gchar *symbol, guint from, guint to)
{
  gunichar c = g_utf8_get_char (symbol);
  gboolean is_stress = cltts_char_in (c, STRESSES);
  ClttsPhone *last = get_last (phones);
  gboolean touches = last && last->to == from;

  if (g_unichar_isspace (c) || g_unichar_ispunct (c) || !(touches || is_stress || is_sound (c)))
    return;
  /* A phone that has no IPA yet is a stress mark, which waits for its sound. */
  if (!touches || (*last->ipa && (is_stress || (is_sound (c) && !ends_affricate (last, c))))) {
    g_array_append_vals (phones, &(ClttsPhone){ .from = from }, 1);
    last = get_last (phones);
  }
  last->to = to;
  if (!is_stress && (*last->ipa || is_sound (c)) &&
      strlen (last->ipa) + strlen (symbol) < sizeof (last->ipa))
    g_strlcat (last->ipa, symbol, sizeof (last->ipa));
}

/* An affricate has the shape of its last letter. @next: (nullable) */
static const gchar *
choose_viseme (const gchar *ipa, const ClttsPhone *next)
{
  gint row = -1;

  if (next && cltts_char_in (g_utf8_get_char (ipa), GLOTTALS) &&
      is_vowel (g_utf8_get_char (next->ipa)))
    return shapes[find_shape (g_utf8_get_char (next->ipa))].viseme;
  for (const gchar *p = ipa; *p; p = g_utf8_next_char (p))
    row = find_shape (g_utf8_get_char (p)) >= 0 ? find_shape (g_utf8_get_char (p)) : row;
  return row >= 0 ? shapes[row].viseme : NEUTRAL;
}

/* Fills the gap before a phone at @position. Returns: where that phone then starts */
static guint64
fill_gap (GArray *track, guint64 position, guint64 min_pause)
{
  ClttsPhone *last = get_last (track);
  guint64 end = last ? last->to : 0;

  if (position <= end)
    return end;
  if (last && position - end < min_pause) {
    last->to = (end + position) / 2;
    return last->to;
  }
  g_array_append_vals (track, &(ClttsPhone){ "", end, position, SILENCE }, 1);
  return position;
}

/* @size: the bytes of @ipa to take */
static void
append_phone (GArray *track, ClttsPhone phone, const gchar *ipa, gsize size, const ClttsPhone *next)
{
  g_autofree gchar *composed = g_utf8_normalize (ipa, (gssize) size, G_NORMALIZE_NFC);

  if (strlen (composed) < sizeof (phone.ipa))
    g_strlcpy (phone.ipa, composed, sizeof (phone.ipa));
  phone.viseme = choose_viseme (phone.ipa, next);
  g_array_append_val (track, phone);
}

GArray *
cltts_phones_join (const GArray *phones, guint64 length, guint64 min_pause)
{
  GArray *track = cltts_phones_new ();

  for (guint i = 0; i < phones->len; i++) {
    const ClttsPhone *phone = &g_array_index (phones, ClttsPhone, i);
    const gchar *ipa = phone->ipa, *second = *ipa ? g_utf8_next_char (ipa) : ipa;
    ClttsPhone piece = *phone;

    if (!*ipa || phone->to <= phone->from)
      continue;
    piece.from = fill_gap (track, phone->from, min_pause);
    if (is_vowel (g_utf8_get_char (ipa)) && is_vowel (g_utf8_get_char (second))) {
      piece.to = (piece.from + phone->to) / 2;
      append_phone (track, piece, ipa, second - ipa, NULL);
      piece.from = piece.to;
      piece.to = phone->to;
      ipa = second;
    }
    append_phone (track, piece, ipa, strlen (ipa), i + 1 < phones->len ? phone + 1 : NULL);
  }
  fill_gap (track, length, 0);
  return track;
}
