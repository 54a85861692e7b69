/* How a text is to be read. */
#pragma once

#include <glib.h>

/* These may change between any two characters. */
typedef struct {
  gboolean normalize;
  gboolean skips_code;   /* in Markdown's fenced blocks */
  gboolean eager;        /* see cltts_splitter_set_eager() */
  const gchar *language; /* static or interned; NULL to guess it */
  gboolean takes_ipa;    /* the model does, as pronunciations */
  const gchar *alphabet; /* that the model takes pronunciations in, beside IPA; nullable */
} ClttsTextOptions;
