/* How an element reads the text of a server's client: which inline tags count, and which voices the
 * text may name. No property sets these rules, so plain text is never a command anywhere else. */
#pragma once

#include <gst/gst.h>

#include "src/text/markup/inline-tags.h"

typedef struct {
  ClttsInlineTags tags;
  /* From each name that the text may use, to "model" or "model#voice". The text may also name the
   * voices of the element's pinned model, and nothing else that is installed. */
  GHashTable *voices;
} GstClttsClientRules;

/* Call this before the element starts. @voices: (transfer full): must not change afterwards */
void gst_cltts_element_set_client_rules (
    GstElement *element, ClttsInlineTags tags, GHashTable *voices);
/* Returns: (transfer none) (nullable) */
const GstClttsClientRules *gst_cltts_element_get_client_rules (GstElement *element);
