#include "gst/lib/elements/text/gstclttstags.h"

#include "gst/lib/elements/common/gstclttspipeline.h"
#include "src/text/core/language-code.h"

static gboolean
is_wavenc (GstElement *element)
{
  return g_str_equal (G_OBJECT_TYPE_NAME (element), "GstWavEnc");
}

void
gst_cltts_tags_add_language (
    GstTagList *tags, GstElement *element, const gchar *language, GstTagMergeMode mode)
{
  const ClttsLanguageBase base = cltts_language_code_get_base (language);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "src");

  if (*base.name && !(pad && gst_cltts_pad_feeds (pad, is_wavenc)))
    gst_tag_list_add (tags, mode, GST_TAG_LANGUAGE_CODE, base.name, NULL);
}
