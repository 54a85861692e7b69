/* A book while it is being read: its text so far, and the places where a chapter could start. */
#pragma once

#include "src/documents/books/book.h"

typedef struct {
  gchar *title;
  gsize start, end; /* in bytes */
  guint level;      /* from 1, the largest */
} ClttsHeading;

typedef struct {
  ClttsBook *book;  /* with no chapters yet */
  GArray *headings; /* ClttsHeading, in order */
  GArray
      *contents; /* ClttsHeading: the entries of a table of contents, of which the starts count */
} ClttsDraft;

void cltts_draft_init (ClttsDraft *self);
void cltts_draft_clear (ClttsDraft *self);

/* Sets @field, one of the book's strings, unless it is set or @value (nullable) is blank. */
void cltts_draft_describe (gchar **field, const gchar *value);
/* The text from @start up to its present end is a heading. @title: (nullable): else that text */
void cltts_draft_add_heading (ClttsDraft *self, gsize start, guint level, const gchar *title);
void cltts_draft_add_to_contents (ClttsDraft *self, gsize start, const gchar *title);

/* Takes off what Project Gutenberg has added, and finds the chapters. Returns: (transfer full) */
ClttsBook *cltts_draft_finish (ClttsDraft *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsDraft, cltts_draft_clear)
