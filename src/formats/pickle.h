/* Parses a Python pickle into plain values. Function calls are recorded, and never executed. */
#pragma once

#include "src/formats/cursor.h"

typedef enum {
  CLTTS_PICKLE_OTHER, /* None, a float and the like */
  CLTTS_PICKLE_INT,
  CLTTS_PICKLE_STRING,
  CLTTS_PICKLE_GLOBAL,     /* its string is "module name" */
  CLTTS_PICKLE_SEQUENCE,   /* a tuple or a list */
  CLTTS_PICKLE_DICT,       /* items alternate keys and values; also an OrderedDict */
  CLTTS_PICKLE_CALL,       /* its string names the function; items are the arguments */
  CLTTS_PICKLE_PERSISTENT, /* a persistent id; its items are the id's tuple */
} ClttsPickleKind;

typedef struct {
  ClttsPickleKind kind;
  gint64 number;
  const gchar *string; /* "" if it has none */
  GPtrArray *items;    /* nullable */
} ClttsPickleValue;

typedef struct {
  const ClttsPickleValue *root;
  GPtrArray *values; /* all of them */
  /*< private >*/
  GStringChunk *strings;
} ClttsPickle;

/* Returns: (nullable): NULL if @data is damaged */
ClttsPickle *cltts_pickle_new (ClttsCursor data);
void cltts_pickle_free (ClttsPickle *self);

guint cltts_pickle_length (const ClttsPickleValue *value);
/* Returns: the item, or past the end a value of the kind CLTTS_PICKLE_OTHER */
const ClttsPickleValue *cltts_pickle_item (const ClttsPickleValue *value, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsPickle, cltts_pickle_free)
