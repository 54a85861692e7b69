#include "gst/lib/elements/text/gstclttsbookmeta.h"

static const GstMetaInfo *get_info (void);

static gboolean
meta_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  GstClttsBookMeta *self = (GstClttsBookMeta *) meta;
  const GstClttsBookMeta *source = params;

  self->passages = g_array_ref (source->passages);
  self->language = source->language;
  return TRUE;
}

static void
meta_free (GstMeta *meta, GstBuffer *buffer)
{
  g_array_unref (((GstClttsBookMeta *) meta)->passages);
}

/* The passages refer to bytes, so they only hold for a copy of the whole buffer. */
static gboolean
meta_transform (GstBuffer *copy, GstMeta *meta, GstBuffer *buffer, GQuark type, gpointer data)
{
  return GST_META_TRANSFORM_IS_COPY (type) && !((GstMetaTransformCopy *) data)->region &&
      gst_buffer_add_meta (copy, get_info (), meta);
}

static const GstMetaInfo *
get_info (void)
{
  static const GstMetaInfo *info;

  if (g_once_init_enter ((GstMetaInfo **) &info)) {
    GType api = gst_meta_api_type_register (
        "GstClttsBookMetaAPI", (const gchar *[]){ GST_META_TAG_MEMORY_STR, NULL });

    g_once_init_leave ((GstMetaInfo **) &info,
        (GstMetaInfo *) gst_meta_register (api, "GstClttsBookMeta", sizeof (GstClttsBookMeta),
            meta_init, meta_free, meta_transform));
  }
  return info;
}

GstBuffer *
gst_cltts_book_buffer_new (const ClttsBook *book, gsize start, gsize end)
{
  GstBuffer *buffer = gst_buffer_new_memdup (book->text->str + start, end - start);
  g_autoptr (GArray) passages = cltts_book_dup_passages (book, start, end);

  gst_buffer_add_meta (
      buffer, get_info (), &(GstClttsBookMeta){ .passages = passages, .language = book->language });
  return buffer;
}

GstClttsBookMeta *
gst_cltts_book_meta_get (GstBuffer *buffer)
{
  return (GstClttsBookMeta *) gst_buffer_get_meta (buffer, get_info ()->api);
}
