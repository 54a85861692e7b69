/* Guesses the part of speech of an English word from the words around it.
 *
 * This is a linear classifier. A word's context is described by features, which are strings such as
 * "the word before is 'the'". The feature table has a weight for each feature and each part of
 * speech, and the part of speech with the greatest sum is the likeliest. The word itself is no
 * feature, so that what was learnt from "Open the door" also serves for "Close the door". */
#pragma once

#include "src/text/core/text.h"

/* The parts of speech that can be scored. Each is a letter, so that a string is a set of them. */
typedef enum {
  CLTTS_TAG_NOUN = 'N',
  CLTTS_TAG_PLURAL = 'S',
  CLTTS_TAG_ADJECTIVE = 'A',
  CLTTS_TAG_ADVERB = 'R',
  CLTTS_TAG_VERB = 'V',        /* the infinitive, the imperative, or the present without -s */
  CLTTS_TAG_VERB_WITH_S = 'Z', /* as in "she lives" */
  CLTTS_TAG_PAST = 'D',        /* the past tense or the past participle */
  /* These two are trained on the word "that" alone. */
  CLTTS_TAG_DETERMINER = 'T',
  CLTTS_TAG_CONJUNCTION = 'C',
} ClttsTag;

/* A word or a punctuation mark. A hyphen is a token, and an apostrophe is part of its word. */
typedef struct {
  gchar *word;      /* in small letters */
  guint start, end; /* indices into the text */
  gboolean has_capital;
  gchar usual_tags[3]; /* the word's commonest one or two classes; see train.py */
} ClttsToken;

typedef struct {
  GBytes *table;
  GArray *tokens; /* ClttsToken */
} ClttsTagger;

/* @table: (transfer none): a feature table that outlives the tagger */
ClttsTagger *cltts_tagger_new (const ClttsText *sentence, GBytes *table);
void cltts_tagger_free (ClttsTagger *self);

/* Returns: (transfer full): the features of the token at @index */
GStrv cltts_tagger_list_features (const ClttsTagger *self, guint index);

/* @tags: a string of ClttsTag
 * Returns: the score of the likeliest of @tags. A tag that scores 16 more is e times as likely. */
gint cltts_tagger_score (const ClttsTagger *self, const gchar *const *features, const gchar *tags);

/* For a word that has no weights of its own. The classes that are usual for the word count too.
 * @position: the index of the word's first character in the text
 * Returns: the likeliest of @tags */
ClttsTag cltts_tagger_choose (const ClttsTagger *self, guint position, const gchar *tags);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsTagger, cltts_tagger_free)
