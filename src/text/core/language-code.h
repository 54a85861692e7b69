/* Codes of languages, as users, voices and espeak-ng write them: de, pt_BR, en-gb or cmn. */
#pragma once

#include <glib.h>

/* Room for a code without its region, and its final NUL. */
#define CLTTS_LANGUAGE_BASE_SIZE 4

typedef struct {
  gchar name[CLTTS_LANGUAGE_BASE_SIZE];
} ClttsLanguageBase;

/* The language of @code without its region, by its usual name: zh for cmn, and no for nb_NO. It is
 * empty if @code is NULL or no code. */
ClttsLanguageBase cltts_language_code_get_base (const gchar *code);

/* Whether both name one language, in whatever region. */
gboolean cltts_language_code_is_same (const gchar *code, const gchar *other);
/* Whether both name one language and one region. */
gboolean cltts_language_code_equals (const gchar *code, const gchar *other);

/* @tag: from a text, so that it may be anything
 * Returns: (nullable): its language and region alone, interned, or NULL if it names no language */
const gchar *cltts_language_code_intern (const gchar *tag);
