/* Web and mail addresses, and the names of files. */
#include <string.h>

#include "src/text/english/english-private.h"

#define HOST "[\\pL\\pN-]++(?:\\.[\\pL\\pN-]+)*"
/* The marks at its end belong to the sentence. */
#define PATH "[^ <>\"]*[\\pL\\pN/]"
#define DOMAINS \
  "com|org|net|edu|gov|mil|info|biz|io|ai|dev|app|xyz|local|co|tv|fm|ly|gg|uk|de|fr|nl|ch|ru|jp|" \
  "cn|br|eu|ca|au|nz"
#define SUFFIXES \
  "txt|md|pdf|docx?|xlsx?|pptx?|csv|json|xml|html?|css|ya?ml|toml|ini|conf|log|png|jpe?g|gif|svg|" \
  "wav|mp[34]|ogg|mkv|srt|zip|gz|exe|py|js|ts|rs|cpp|sh|c|h"
/* A longer number in an address is a key, and no amount. */
#define MAX_COUNTED_DIGITS 2

static void
say_part (const ClttsEnglish *context, GString *out, const gchar *part)
{
  const gchar *name = cltts_look_up (context->character_names, part);
  g_autofree gchar *word = cltts_utf8_to_lower (part);

  if (cltts_regex_matches ("^(?:19|20)[0-9]{2}$", part))
    cltts_say_year (out, cltts_english_value (part));
  else if (g_ascii_isdigit (*part) && strlen (part) > MAX_COUNTED_DIGITS)
    cltts_say_digits (out, part);
  else if (g_ascii_isdigit (*part))
    cltts_say_number (out, part);
  else if (cltts_regex_matches (
               "^(?:[b-df-hj-np-tv-xz]+|[ivx]{2,}|io|ai|uk|eu|de|ca|au|edu|api)$", word))
    cltts_say_letters (out, word);
  else
    cltts_say (out, name ? name : word);
}

static gboolean
say_address (const ClttsMatch *match, GString *out)
{
  g_autofree gchar *address = cltts_regex_replace ("^/{2,}|/$", match->group[1], "");
  g_auto (GStrv) parts = g_regex_split (cltts_regex ("([0-9]+|[^\\pL\\pM])"), address, 0);

  for (gchar **part = parts; *part; part++)
    say_part (match->context, out, *part);
  return TRUE;
}

static const ClttsRule rules[] = {
  { "(?i)\\b(?:mailto:)?([\\w.+&-]++@" HOST "\\.\\pL{2,}(?:/" PATH ")?)", NULL, say_address },
  { "(?i)\\b(?:(?!file)[a-z]{2,8}://|(?=www\\.|file://))(" PATH ")", NULL, say_address },
  { START "((?:" HOST "\\.(?:" DOMAINS ")\\b|localhost(?=:))(?::[0-9]{2,5})?(?:[/?](?=\\w)" PATH
          "|/)?)",
      NULL, say_address },
  { "(?<![^ (\"])((?:~|\\.\\.?)?/[\\w.-]+/" PATH "|~/" PATH "|[A-Z]:\\\\" PATH ")", NULL,
      say_address },
  { START "((?=[\\w-]{2})[\\w./-]+\\.(?:" SUFFIXES "))\\b(?!\\.\\w)", NULL, say_address },
  /* Any other stop between words in small letters, as in "sensor.hall_light". */
  { START "(\\p{Ll}[\\p{Ll}0-9_]{2,}(?:\\.\\p{Ll}[\\p{Ll}0-9_]+)+)\\b", NULL, say_address },
  { NULL },
};

ClttsRules cltts_english_addresses = {
  .rules = rules, .makes_words = TRUE, .needs = "[./\\\\]\\w|:[0-9]"
};
