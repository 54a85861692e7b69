/* The styles and the numbered lists of a DOCX, as far as they decide what is spoken. */
#pragma once

#include "src/documents/books/xml.h"

/* A property that a style or a run may switch on, switch off, or inherit. */
typedef enum { CLTTS_DOCX_INHERITED, CLTTS_DOCX_OFF, CLTTS_DOCX_ON } ClttsDocxSwitch;

/* The heading level of a paragraph that is declared to be body text. */
#define CLTTS_DOCX_BODY_LEVEL 11

/* In each field, zero means that the value is inherited. */
typedef struct {
  guint level; /* 1 for the document's title, 2 for "Heading 1", and so on */
  ClttsDocxSwitch is_hidden, is_raised, is_bold;
  ClttsDocxSwitch is_unchecked; /* by the spelling checker */
  guint size;                   /* 1 + the font's size in half points */
  gboolean is_contents;         /* an entry of a table of contents or of figures */
  const gchar *language;        /* interned */
  guint list;                   /* 1 + the id of the paragraph's list; the id 0 is no list */
  guint list_level;             /* from 1 */
} ClttsDocxFormat;

typedef struct _ClttsDocxStyles ClttsDocxStyles;

/* @styles, @numbering: (nullable): the root elements of those two parts */
ClttsDocxStyles *cltts_docx_styles_new (xmlNode *styles, xmlNode *numbering);
void cltts_docx_styles_free (ClttsDocxStyles *self);

/* Returns: the format of a paragraph that names no style */
ClttsDocxFormat cltts_docx_styles_get_default (const ClttsDocxStyles *self);
/* Changes @format by @properties (nullable), a <pPr> or an <rPr>, and by the style that it names.
 */
void cltts_docx_styles_apply (
    const ClttsDocxStyles *self, const xmlNode *properties, ClttsDocxFormat *format);
/* Counts a paragraph of @format as the next item of its list.
 * Returns: (transfer full) (nullable): its number, such as "2.1" or "Chapter 3"; empty for a
 * bullet, and NULL if the paragraph is in no list */
gchar *cltts_docx_styles_count_item (ClttsDocxStyles *self, const ClttsDocxFormat *format);

/* Returns: (transfer none) (nullable): the first child of @parent (nullable) among @names */
xmlNode *cltts_docx_get_child (const xmlNode *parent, const gchar *names);
