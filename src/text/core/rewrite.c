#include "src/text/core/rewrite.h"

#include <string.h>

#include "opencl/base/regex.h"

/* How far cltts_match_follows() looks back, in characters. */
#define LOOK_BACK 48

static GRegex **
compile (ClttsRules *rules)
{
  if (g_once_init_enter (&rules->compiled)) {
    GPtrArray *all = g_ptr_array_new ();

    for (const ClttsRule *rule = rules->rules; rule->pattern; rule++)
      g_ptr_array_add (all, g_regex_new (rule->pattern, G_REGEX_DOLLAR_ENDONLY, 0, NULL));
    g_once_init_leave (&rules->compiled, (GRegex **) g_ptr_array_free (all, FALSE));
  }
  return rules->compiled;
}

static gboolean
replace (const ClttsRule *rule, const GMatchInfo *info, ClttsMatch *match, GString *out)
{
  g_auto (GStrv) groups = rule->func ? g_match_info_fetch_all (info) : NULL;

  if (!rule->func) {
    g_autofree gchar *expanded = g_match_info_expand_references (info, rule->replacement, NULL);

    return g_string_append (out, expanded) != NULL;
  }
  for (guint i = 0; i < CLTTS_MAX_GROUPS; i++)
    match->group[i] = i < g_strv_length (groups) ? groups[i] : "";
  return rule->func (match, out);
}

static void
part_words (ClttsText *out, gunichar next)
{
  if (g_unichar_isalnum (next) && g_unichar_isalnum (cltts_text_at (out, (gint64) out->length - 1)))
    cltts_text_append (out, ' ', out->chars[out->length - 1].offset);
}

/* Appends @replacement in place of the characters [@start, @end) of @text. */
static void
splice (ClttsText *out, const ClttsText *text, guint start, guint end, const gchar *replacement,
    gboolean makes_words)
{
  if (makes_words)
    part_words (out, g_utf8_get_char (replacement));
  cltts_text_append_instead (
      out, replacement, text->chars[start].offset, text->chars[end - 1].offset);
  if (makes_words)
    part_words (out, cltts_text_at (text, end));
}

/* @utf8 is @text. Returns: whether anything was replaced */
static gboolean
apply (ClttsText *text, const gchar *utf8, ClttsRules *rules, guint index, gconstpointer context)
{
  g_autoptr (ClttsText) out = cltts_text_new ();
  g_autoptr (GMatchInfo) info = NULL;
  const gchar *copied = utf8;
  guint n_copied = 0;

  for (g_regex_match (compile (rules)[index], utf8, G_REGEX_MATCH_NOTEMPTY, &info);
       g_match_info_matches (info); g_match_info_next (info, NULL)) {
    g_autoptr (GString) replacement = g_string_new (NULL);
    ClttsMatch match = { .text = utf8, .context = context };
    gint from, to;
    guint start;

    g_match_info_fetch_pos (info, 0, &from, &to);
    match.start = utf8 + from;
    match.end = utf8 + to;
    if (!replace (&rules->rules[index], info, &match, replacement))
      continue;
    start = n_copied + g_utf8_pointer_to_offset (copied, match.start);
    cltts_text_append_range (out, text, n_copied, start);
    n_copied = start + g_utf8_pointer_to_offset (match.start, match.end);
    copied = match.end;
    splice (out, text, start, n_copied, replacement->str, rules->makes_words);
  }
  if (n_copied == 0)
    return FALSE;
  cltts_text_append_range (out, text, n_copied, text->length);
  cltts_text_swap (text, out);
  return TRUE;
}

void
cltts_rewrite (ClttsText *text, ClttsRules *rules, gconstpointer context)
{
  g_autofree gchar *utf8 = cltts_text_to_utf8 (text);

  if (rules->needs && !cltts_regex_matches (rules->needs, utf8))
    return;
  for (guint i = 0; rules->rules[i].pattern; i++) {
    if (apply (text, utf8, rules, i, context)) {
      g_free (utf8);
      utf8 = cltts_text_to_utf8 (text);
    }
  }
}

gboolean
cltts_match_follows (const ClttsMatch *self, const gchar *pattern)
{
  g_autofree gchar *before = NULL;
  const gchar *from = self->start;

  for (guint i = 0; i < LOOK_BACK && from > self->text; i++)
    from = g_utf8_prev_char (from);
  before = g_strndup (from, self->start - from);
  return cltts_regex_matches_end (pattern, before);
}

gboolean
cltts_match_precedes (const ClttsMatch *self, const gchar *pattern)
{
  return cltts_regex_matches_start (pattern, self->end);
}

gboolean
cltts_write_plainly (const ClttsMatch *match, GString *out)
{
  g_autofree gchar *plain = g_utf8_normalize (match->group[0], -1, G_NORMALIZE_NFKC);

  g_string_append (out, plain);
  return TRUE;
}

void
cltts_say (GString *out, const gchar *words)
{
  if (*words && out->len > 0 && out->str[out->len - 1] != ' ')
    g_string_append_c (out, ' ');
  g_string_append (out, words);
}

void
cltts_say_final_stop (GString *out, const ClttsMatch *match)
{
  if (match->end[-1] == '.' && cltts_match_precedes (match, "[\"')\\]»”“ ]*$"))
    g_string_append_c (out, '.');
}

gboolean
cltts_is_listed (const gchar *word, const gchar *list)
{
  g_autofree gchar *spaced = g_strconcat (" ", word, " ", NULL);

  return strstr (list, spaced) != NULL;
}

const gchar *
cltts_look_up (const ClttsPair *table, const gchar *key)
{
  while (table->key && !g_str_equal (table->key, key))
    table++;
  return table->value;
}

guint
cltts_roman_value (const gchar *numeral)
{
  static const gchar letters[] = "IVXLCDM";
  static const gint values[] = { 1, 5, 10, 50, 100, 500, 1000 };
  gint total = 0, previous = G_MAXINT;

  for (; *numeral; numeral++) {
    gint value = values[strchr (letters, g_ascii_toupper (*numeral)) - letters];

    total += previous < value ? value - 2 * previous : value;
    previous = value;
  }
  return total;
}
