#include "gst/lib/elements/common/gstclttsclientrules.h"

#define KEY "cltts-client-rules"

static void
rules_free (gpointer data)
{
  g_autofree GstClttsClientRules *self = data;

  g_hash_table_unref (self->voices);
}

void
gst_cltts_element_set_client_rules (GstElement *element, ClttsInlineTags tags, GHashTable *voices)
{
  const GstClttsClientRules rules = { .tags = tags, .voices = voices };

  g_object_set_data_full (G_OBJECT (element), KEY, g_memdup2 (&rules, sizeof (rules)), rules_free);
}

const GstClttsClientRules *
gst_cltts_element_get_client_rules (GstElement *element)
{
  return g_object_get_data (G_OBJECT (element), KEY);
}
