/* How a text is to be read. */
#pragma once

#include <glib.h>

/* The options may change between any two characters of the input. */
typedef struct {
  gboolean normalize;
  gboolean skips_code;   /* in Markdown's fenced blocks */
  gboolean eager;        /* see ClttsSplitter */
  const gchar *language; /* static or interned; NULL to guess it */
  gboolean takes_ipa;    /* the model accepts pronunciations in IPA */
  const gchar *alphabet; /* the model's own phonetic alphabet, if it has one */
} ClttsTextOptions;
