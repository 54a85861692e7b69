#include "src/models/piper/phonemes.h"

#include <string.h>

#include "src/models/piper/espeak.h"

/* espeak-ng silently drops the end of a clause of about 1,000 phonemes. A digit
 * can be a whole word, and a symbol or foreign letter several. */
#define CLAUSE_BUDGET 600

static guint
weigh (gunichar c)
{
  if (g_unichar_isdigit (c))
    return 10;
  if (c == ' ' || cltts_char_in (c, ".,;:!?'\"-()") || g_unichar_ismark (c))
    return 1;
  if (!g_unichar_isalpha (c))
    return 24;
  return c < 0x2E80 ? 1 : 16;
}

/* The end of the longest piece from @start on that espeak-ng keeps whole. */
static guint
find_safe_end (const ClttsText *text, guint start)
{
  guint weight = 0, space = start;

  for (guint i = start; i < text->length; i++) {
    if (cltts_text_at (text, i) == ' ') {
      space = i;
      weight = cltts_char_in (cltts_text_at (text, (gint64) i - 1), ",;:") ? 0 : weight;
    }
    weight += weigh (cltts_text_at (text, i));
    if (weight > CLAUSE_BUDGET)
      return space > start ? space : i;
  }
  return text->length;
}

static gchar *
phonemize (const gchar *voice, const ClttsText *text, GError **error)
{
  g_autoptr (GString) all = g_string_new (NULL);
  guint start = 0;

  do {
    guint end = find_safe_end (text, start);
    g_autofree gchar *piece = cltts_text_range_to_utf8 (text, start, end);
    g_autofree gchar *phonemes = cltts_espeak_phonemize (voice, piece, error);

    if (!phonemes)
      return NULL;
    g_string_append_printf (all, "%s%s", all->len > 0 ? " " : "", phonemes);
    start = end;
  } while (start < text->length);
  return g_utf8_make_valid (all->str, -1);
}

/* The bytes of the phoneme at @p: one character, or the longest vowel cluster. */
static gsize
measure_phoneme (const ClttsPiperConfig *config, const gchar *p)
{
  gsize size = g_utf8_next_char (p) - p;

  for (guint i = 0; i < config->clusters->len; i++) {
    if (g_str_has_prefix (p, config->clusters->pdata[i]))
      size = MAX (size, strlen (config->clusters->pdata[i]));
  }
  return size;
}

GArray *
cltts_piper_text_to_ids (const ClttsPiperConfig *config, const ClttsText *text, GError **error)
{
  g_autofree gchar *composed = config->espeak_voice ? phonemize (config->espeak_voice, text, error)
                                                    : cltts_text_to_utf8 (text);
  g_autofree gchar *phonemes = composed ? g_utf8_normalize (composed, -1, G_NORMALIZE_NFD) : NULL;
  gboolean audible = FALSE;
  GArray *ids;

  if (!phonemes)
    return NULL;

  ids = g_array_new (FALSE, FALSE, sizeof (guint));
  cltts_piper_config_append_ids (config, "^", ids);
  cltts_piper_config_append_ids (config, "_", ids);
  for (const gchar *p = phonemes; *p;) {
    g_autofree gchar *phoneme = g_strndup (p, measure_phoneme (config, p));

    if (cltts_piper_config_append_ids (config, phoneme, ids)) {
      cltts_piper_config_append_ids (config, "_", ids);
      audible |= g_unichar_isalnum (g_utf8_get_char (p));
    }
    p += strlen (phoneme);
  }
  cltts_piper_config_append_ids (config, "$", ids);
  return audible ? ids : g_array_set_size (ids, 0);
}
