#include "gst/lib/media/gstclttscontents.h"

#include <gst/tag/tag.h>

#include "src/text/core/language-code.h"

/* @value: (nullable) */
static void
add_string (GstTagList *tags, const gchar *tag, const gchar *value)
{
  if (value && *value)
    gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, tag, value, NULL);
}

static GstEvent *
new_toc_event (const GstClttsTimetable *timetable)
{
  g_autoptr (GstToc) toc = gst_toc_new (GST_TOC_SCOPE_GLOBAL);
  GstTocEntry *edition = gst_toc_entry_new (GST_TOC_ENTRY_TYPE_EDITION, "book");
  const GstClockTime *times = (const GstClockTime *) timetable->chapter_times->data;
  guint count = timetable->chapter_times->len;

  gst_toc_entry_set_start_stop_times (edition, 0, (gint64) timetable->duration);
  for (guint i = 0; i < count; i++) {
    g_autofree gchar *uid = g_strdup_printf ("%u", i + 1);
    GstTocEntry *chapter = gst_toc_entry_new (GST_TOC_ENTRY_TYPE_CHAPTER, uid);
    GstTagList *tags = gst_tag_list_new_empty ();

    add_string (
        tags, GST_TAG_TITLE, g_array_index (timetable->book->chapters, ClttsChapter, i).title);
    gst_toc_entry_set_tags (chapter, tags);
    gst_toc_entry_set_start_stop_times (
        chapter, (gint64) times[i], (gint64) (i + 1 < count ? times[i + 1] : timetable->duration));
    gst_toc_entry_append_sub_entry (edition, chapter);
  }
  gst_toc_append_entry (toc, edition);
  return gst_event_new_toc (toc, FALSE);
}

static GstEvent *
new_book_tags_event (const ClttsBook *book)
{
  GstTagList *tags = gst_tag_list_new_empty ();
  gsize size = book->cover ? g_bytes_get_size (book->cover) : 0;
  g_autoptr (GstSample) cover = size == 0
      ? NULL
      : gst_tag_image_data_to_image_sample (
            g_bytes_get_data (book->cover, NULL), size, GST_TAG_IMAGE_TYPE_FRONT_COVER);

  gst_tag_list_set_scope (tags, GST_TAG_SCOPE_GLOBAL);
  add_string (tags, GST_TAG_TITLE, book->title);
  add_string (tags, GST_TAG_ARTIST, book->author);
  if (cover)
    gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE, cover, NULL);
  return gst_event_new_tag (tags);
}

static GstEvent *
new_stream_tags_event (const ClttsBook *book)
{
  GstTagList *tags = gst_tag_list_new (GST_TAG_AUDIO_CODEC, "Synthetic speech", NULL);
  const ClttsLanguageBase language = cltts_language_code_get_base (book->language);

  add_string (tags, GST_TAG_LANGUAGE_CODE, language.name);
  return gst_event_new_tag (tags);
}

void
gst_cltts_contents_push (GstPad *pad, const GstClttsTimetable *timetable)
{
  gst_pad_push_event (pad, new_book_tags_event (timetable->book));
  gst_pad_push_event (pad, new_stream_tags_event (timetable->book));
  gst_pad_push_event (pad, new_toc_event (timetable));
}
