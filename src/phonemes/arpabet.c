#include "src/phonemes/arpabet.h"

#include "src/text/core/rewrite.h"

/* Two vowels have a weak form of their own when they are unstressed. */
static const ClttsPair symbols[] = { { "AH0", "ə" }, { "ER0", "ɚ" }, { "AA", "ɑː" }, { "AE", "æ" },
  { "AH", "ʌ" }, { "AO", "ɔː" }, { "AW", "aʊ" }, { "AY", "aɪ" }, { "EH", "ɛ" }, { "ER", "ɜː" },
  { "EY", "eɪ" }, { "IH", "ɪ" }, { "IY", "iː" }, { "OW", "oʊ" }, { "OY", "ɔɪ" }, { "UH", "ʊ" },
  { "UW", "uː" }, { "B", "b" }, { "CH", "tʃ" }, { "D", "d" }, { "DH", "ð" }, { "F", "f" },
  { "G", "ɡ" }, { "HH", "h" }, { "JH", "dʒ" }, { "K", "k" }, { "L", "l" }, { "M", "m" },
  { "N", "n" }, { "NG", "ŋ" }, { "P", "p" }, { "R", "ɹ" }, { "S", "s" }, { "SH", "ʃ" },
  { "T", "t" }, { "TH", "θ" }, { "V", "v" }, { "W", "w" }, { "Y", "j" }, { "Z", "z" },
  { "ZH", "ʒ" }, { "", "" }, { NULL } };

gchar *
cltts_arpabet_to_ipa (const gchar *arpabet)
{
  g_autofree gchar *capitals = g_ascii_strup (arpabet, -1);
  g_auto (GStrv) names = g_strsplit (capitals, " ", -1);
  g_autoptr (GString) ipa = g_string_new (NULL);

  for (guint i = 0; names[i]; i++) {
    const gchar *symbol = cltts_look_up (symbols, names[i]);
    gchar *stress = names[i] + strcspn (names[i], "012");

    if (*stress > '0')
      g_string_append (ipa, *stress == '1' ? "ˈ" : "ˌ");
    *stress = '\0';
    symbol = symbol ? symbol : cltts_look_up (symbols, names[i]);
    if (!symbol)
      return NULL;
    g_string_append (ipa, symbol);
  }
  return g_string_free (g_steal_pointer (&ipa), FALSE);
}
