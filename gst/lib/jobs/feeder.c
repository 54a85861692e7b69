#include "gst/lib/jobs/feeder.h"

#include <errno.h>
#include <unistd.h>

#include "gst/lib/elements/common/gstclttscuebuffer.h"
#include "gst/lib/elements/text/gstclttsbookmeta.h"
#include "opencl/base/macros.h"

#define PIECE 16384
/* A line after which a pipe is quiet for so long is spoken, also without a full stop. */
#define PAUSE_MS 300

/* For the source's thread. Each pointer is borrowed. */
typedef struct {
  const ClttsInput *input;
  GstAppSrc *source;
  GCancellable *cancellable;
  guint next;         /* the chapter or the cue; for a pipe, 1 once its head is out */
  gboolean ends_line; /* the pipe's last piece did, and that line is not yet spoken */
} Feeder;

static void
send_event (Feeder *self, const gchar *name)
{
  gst_element_send_event (GST_ELEMENT (self->source),
      gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty (name)));
}

/* Each of these three queues something, or returns FALSE at the end. */

static gboolean
feed_chapter (Feeder *self)
{
  const ClttsBook *book = self->input->book;
  gsize start;

  if (self->next == book->chapters->len)
    return FALSE;
  if (self->next > 0)
    send_event (self, "cltts/end-of-chapter");
  start = g_array_index (book->chapters, ClttsChapter, self->next).start;
  gst_app_src_push_buffer (self->source,
      gst_cltts_book_buffer_new (book, start, cltts_book_get_chapter_end (book, self->next)));
  self->next++;
  return TRUE;
}

static gboolean
feed_cue (Feeder *self)
{
  const GArray *cues = self->input->subtitles->cues;

  if (self->next == cues->len)
    return FALSE;
  gst_app_src_push_buffer (
      self->source, gst_cltts_cue_buffer_new (&g_array_index (cues, ClttsCue, self->next++)));
  return TRUE;
}

static void
push_piece (Feeder *self, const guint8 *data, gsize size)
{
  gsize last = size - 1;

  /* In UTF-16, a line feed has a zero after it. */
  while (last > 0 && data[last] == 0)
    last--;
  self->ends_line = data[last] == '\n' && !self->input->is_terminal;
  gst_app_src_push_buffer (self->source, gst_buffer_new_memdup (data, size));
}

static gboolean
feed_piece (Feeder *self)
{
  GBytes *head = self->input->head;
  guint8 piece[PIECE];
  gssize size;

  if (self->next == 0 && g_bytes_get_size (head) > 0) {
    self->next = 1;
    push_piece (self, g_bytes_get_data (head, NULL), g_bytes_get_size (head));
    return TRUE;
  }
  do {
    gboolean has_news =
        cltts_input_wait (self->input->fd, self->ends_line ? PAUSE_MS : -1, self->cancellable);

    if (g_cancellable_is_cancelled (self->cancellable))
      return FALSE;
    if (!has_news) {
      self->ends_line = FALSE;
      send_event (self, "cltts/end-of-turn");
      return TRUE;
    }
    size = read (self->input->fd, piece, sizeof (piece));
  } while (size < 0 && (errno == EINTR || errno == EAGAIN));

  if (size < 0)
    GST_ELEMENT_ERROR (
        self->source, RESOURCE, READ, ("Could not read the text: %s.", g_strerror (errno)), (NULL));
  if (size > 0)
    push_piece (self, piece, size);
  return size > 0;
}

static void
on_need_data (GstAppSrc *source, guint length, gpointer data)
{
  Feeder *self = data;
  const ClttsInput *input = self->input;

  if (!(input->book ? feed_chapter : (input->subtitles ? feed_cue : feed_piece)) (self))
    gst_app_src_end_of_stream (source);
}

/* A pipe's text has no caps, since the element is to decode it. Returns: (transfer full) (nullable)
 */
static GstCaps *
make_caps (const ClttsInput *input)
{
  if (input->is_ssml)
    return gst_caps_new_empty_simple ("application/ssml+xml");
  if (input->head)
    return NULL;
  return gst_caps_new_simple (
      "text/x-raw", "format", G_TYPE_STRING, input->book ? "utf8" : "pango-markup", NULL);
}

void
cltts_feeder_attach (GstAppSrc *source, const ClttsInput *input, GCancellable *cancellable)
{
  g_autoptr (GstCaps) caps = make_caps (input);
  Feeder *self = cltts_new (Feeder, .input = input, .source = source, .cancellable = cancellable);

  if (caps)
    gst_app_src_set_caps (source, caps);
  g_object_set (source, "format", input->subtitles ? GST_FORMAT_TIME : GST_FORMAT_BYTES, NULL);
  gst_app_src_set_callbacks (
      source, &(GstAppSrcCallbacks){ .need_data = on_need_data }, self, g_free);
}
