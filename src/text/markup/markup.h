/* The tokenizer for tags in streamed text: SSML, subtitles, and the HTML in a model's answer. It
 * takes one character at a time, and reports text, with its entities decoded, and tags.
 *
 * It never fails, since such input is rarely valid XML. Whatever is no tag or entity is text, and
 * tags need not nest. A comment or a quoted value that is never closed hides nothing: the text
 * after its start is reported as soon as that is clear. */
#pragma once

#include "src/text/core/text.h"

/* Valid only during the handler's call. */
typedef struct {
  const gchar *name;        /* in small letters; "v" for WebVTT's <v.loud> */
  const gchar *rest;        /* the attributes, as written */
  gboolean opens, closes;   /* both are TRUE for <name/> */
  guint64 offset;           /* of the "<" */
  const ClttsText *written; /* the whole tag, for a handler that decides that it is text */
} ClttsTag;

/* Returns: (transfer full) (nullable): the value of the attribute @name, decoded */
gchar *cltts_tag_dup_attribute (const ClttsTag *self, const gchar *name);

typedef struct {
  void (*text) (gpointer user_data, ClttsChar c);
  void (*tag) (gpointer user_data, const ClttsTag *tag);
  /* Optional. @what, such as "an open comment", starts at @offset and was never closed. */
  void (*malformed) (gpointer user_data, const gchar *what, guint64 offset);
  /* The input is prose, in which a "<" is often just a sign. So an unfinished tag is text and no
   * fault, and no tag goes on past a blank line or another "<". */
  gboolean is_prose;
} ClttsMarkupHandler;

typedef struct _ClttsMarkup ClttsMarkup;

/* @handler must outlive the result. */
ClttsMarkup *cltts_markup_new (const ClttsMarkupHandler *handler, gpointer user_data);
void cltts_markup_free (ClttsMarkup *self);

void cltts_markup_push (ClttsMarkup *self, ClttsChar c);
gboolean cltts_markup_is_in_comment (const ClttsMarkup *self);
/* Reports the start of a tag or an entity as text, without waiting for more. Not for a comment. */
void cltts_markup_release (ClttsMarkup *self);
/* Ends the input. Everything that is still open is reported as text. */
void cltts_markup_finish (ClttsMarkup *self);

/* These two replace entities, such as "&amp;" and "&#233;", by their characters. */
void cltts_markup_unescape (ClttsText *text);
/* Returns: (transfer full) */
gchar *cltts_markup_unescape_utf8 (const gchar *utf8);
