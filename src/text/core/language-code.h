/* Language codes, as users, voices, films and espeak-ng write them: de, pt_BR, en-gb, ger, cmn or
 * fr_FR.UTF-8. All comparing and matching of languages goes through this file, and so through ICU.
 */
#pragma once

#include <glib.h>

/* Room for a code without its region, and its final NUL. */
#define CLTTS_LANGUAGE_BASE_SIZE 4

typedef struct {
  gchar name[CLTTS_LANGUAGE_BASE_SIZE];
} ClttsLanguageBase;

/* The language of @code without its region, by its usual name: "zh" for cmn, "fr" for fre, and "no"
 * for nb_NO. The result is empty if @code is NULL or no code. */
ClttsLanguageBase cltts_language_code_get_base (const gchar *code);

/* Whether both codes name the same language, in any region. */
gboolean cltts_language_code_is_same (const gchar *code, const gchar *other);
/* Whether both codes name the same language and the same region. */
gboolean cltts_language_code_equals (const gchar *code, const gchar *other);

/* Gives a code its usual form: "pt-BR" for por_br. @tag may be any text, also a stranger's.
 * Returns: (nullable): an interned string, or NULL if @tag names no language */
const gchar *cltts_language_code_intern (const gchar *tag);

/* Chooses the code of the same language whose region is nearest: en-GB, and not en-US, for en-AU.
 * Among equals, and if @wanted has no region, the first code wins.
 * Returns: an index into @offered, or -1 if no code there is of the language */
gint cltts_language_code_match (const gchar *wanted, const gchar *const *offered, guint n_offered);
/* The same for a GStrv. */
#define cltts_language_code_find(wanted, offered) \
  cltts_language_code_match (wanted, (const gchar *const *) (offered), g_strv_length (offered))

/* Returns: (nullable): the ISO 639-2 code that films' tracks are tagged with, such as "fra" for
 * fr-CA; NULL if @code is NULL or unknown. The string is static. */
const gchar *cltts_language_code_get_three_letters (const gchar *code);
