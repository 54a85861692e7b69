/* Chooses how an English word with several pronunciations, such as "read" or "close", is said.
 *
 * forms.tsv lists the words and their forms. A form's score is the tagger's score for the form's
 * part of speech, plus weights of the form's own. Those know how common the form is, and which
 * words go with it: "pipe" with the metal lead, "guitar" with the other.
 *
 * The weights were trained on Google's Wikipedia homograph data, on two tagged corpora and on
 * sentences of our own. docs/text.md has the credits. */
#pragma once

#include "src/phonemes/heteronyms/tagger.h"

#define CLTTS_MAX_FORMS 3

typedef struct {
  gchar *phonemes; /* in IPA; a model may put its own symbols here */
  gchar *tags; /* the ClttsTags that the form can be here; empty if it cannot take this ending */
} ClttsForm;

/* A heteronym where it stands in a sentence. */
typedef struct {
  guint start, end;  /* indices into the text */
  const gchar *stem; /* static: the word as forms.tsv lists it */
  ClttsForm forms[CLTTS_MAX_FORMS];
  guint n_forms;
  guint chosen;
} ClttsHeteronym;

/* Finds the heteronyms in the sentence of @tagger, and chooses their forms. Thread-safe.
 * Returns: (transfer full) (element-type ClttsHeteronym) */
GArray *cltts_heteronyms_choose (const ClttsTagger *tagger, gboolean is_british);

/* Whether @phonemes, which a phonemizer or a dictionary gave for the word, are nearer to the chosen
 * form than to any other. */
gboolean cltts_heteronym_is_said (const ClttsHeteronym *self, const gchar *phonemes);

/* @heteronyms: (nullable). Returns: (nullable): the first that starts in [@start, @end) */
const ClttsHeteronym *cltts_heteronyms_find (const GArray *heteronyms, guint start, guint end);

/* For training. Returns: (transfer full): the features for which a form has weights of its own */
GStrv cltts_heteronyms_list_features (const ClttsTagger *tagger, guint index);
