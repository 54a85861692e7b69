/* The little of CSS that decides what a reader sees: whether an element is hidden, and whether it
 * starts a line. The page is taken to be shown on a wide screen.
 *
 * Selectors may have names, classes, ids and attributes, joined by a space or ">". A rule with any
 * other selector never hides text. */
#pragma once

#include "src/documents/books/xml.h"

/* Each property has the values below, or 0 where no rule sets it. */
typedef enum {
  CLTTS_CSS_DISPLAY,      /* ClttsDisplay */
  CLTTS_CSS_IS_INVISIBLE, /* ClttsCssFlag, as are the rest */
  CLTTS_CSS_FLOATS,
  CLTTS_CSS_KEEPS_LINES,    /* white-space: pre */
  CLTTS_CSS_HAS_NO_MARKERS, /* list-style: none */
  CLTTS_CSS_N_PROPERTIES,
} ClttsCssProperty;

typedef enum { CLTTS_CSS_NO = 1, CLTTS_CSS_YES } ClttsCssFlag;

typedef enum {
  CLTTS_DISPLAY_NONE = 1,
  CLTTS_DISPLAY_INLINE,
  CLTTS_DISPLAY_BLOCK,
  CLTTS_DISPLAY_BOXES, /* flex or grid, whose children stand apart from each other */
} ClttsDisplay;

typedef struct {
  guint8 values[CLTTS_CSS_N_PROPERTIES];
} ClttsCssStyle;

typedef struct _ClttsStyleSheet ClttsStyleSheet;

/* @text: UTF-8. What is not understood is skipped. Returns: (transfer full) */
ClttsStyleSheet *cltts_style_sheet_new (const gchar *text);
void cltts_style_sheet_free (ClttsStyleSheet *self);
/* Returns: (transfer none): the addresses in its @import rules, ending with NULL */
const gchar *const *cltts_style_sheet_get_imports (const ClttsStyleSheet *self);

/* Whether the media query @query, such as "print" or "(min-width: 40em)", applies. */
gboolean cltts_css_media_applies (const gchar *query);
/* Returns: the style that @sheets and its own attribute "style" give to @element; nothing is
 * inherited. @sheets: (element-type ClttsStyleSheet): in the order of the page */
ClttsCssStyle cltts_css_compute (const GPtrArray *sheets, const xmlNode *element);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsStyleSheet, cltts_style_sheet_free)
