/* Takes markup apart into characters and tags, a character at a time.
 *
 * It forgives everything, since subtitles are rarely valid XML: what is no tag
 * or entity is text, and tags need not nest. A comment or a quote that is never
 * closed hides nothing: the text after it is read once that is clear. */
#pragma once

#include "src/text/core/text.h"

typedef struct {
  const gchar *name;      /* in small letters, without a class as in <v.loud> */
  const gchar *rest;      /* its attributes, as written */
  gboolean opens, closes; /* both for <name/> */
  guint64 offset;
} ClttsTag;

/* Returns: (transfer full) (nullable) */
gchar *cltts_tag_dup_attribute (const ClttsTag *self, const gchar *name);

typedef struct {
  void (*text) (gpointer user_data, ClttsChar c);
  void (*tag) (gpointer user_data, const ClttsTag *tag);
  /* Optional. @what was never closed, such as "an open comment". */
  void (*malformed) (gpointer user_data, const gchar *what, guint64 offset);
} ClttsMarkupHandler;

typedef struct _ClttsMarkup ClttsMarkup;

ClttsMarkup *cltts_markup_new (const ClttsMarkupHandler *handler, gpointer user_data);
void cltts_markup_free (ClttsMarkup *self);

void cltts_markup_push (ClttsMarkup *self, ClttsChar c);
/* What was left open turns out to be text. */
void cltts_markup_finish (ClttsMarkup *self);

/* Replaces the entities of @text. */
void cltts_markup_unescape (ClttsText *text);
/* Returns: (transfer full) */
gchar *cltts_markup_unescape_utf8 (const gchar *utf8);
