#include "src/documents/signatures.h"

#include <string.h>

/* The layout of ZIP's records: their sizes, and the places of their fields. */
#define LOCAL_HEADER_SIZE 30
#define END_SIZE 22
#define END_DIRECTORY_SIZE 12
#define ENTRY_SIZE 46
#define ENTRY_LENGTHS 28

static gboolean
has_prefix (const guint8 *data, gsize size, const gchar *prefix)
{
  return size >= strlen (prefix) && memcmp (data, prefix, strlen (prefix)) == 0;
}

/* Returns: (nullable): the place after the next @word */
static const guint8 *
skip_past (const guint8 *place, const guint8 *end, const gchar *word)
{
  const guint8 *found = memmem (place, end - place, word, strlen (word));

  return found ? found + strlen (word) : NULL;
}

gboolean
cltts_is_ssml (const guint8 *head, gsize size)
{
  const guint8 *place = head + (has_prefix (head, size, "\xef\xbb\xbf") ? 3 : 0);
  const guint8 *end = head + size;

  while (place && place < end) {
    if (g_ascii_isspace (*place))
      place++;
    else if (has_prefix (place, end - place, "<!--"))
      place = skip_past (place, end, "-->");
    else if (has_prefix (place, end - place, "<?") || has_prefix (place, end - place, "<!"))
      place = skip_past (place, end, ">");
    else
      return end - place > 6 && g_ascii_strncasecmp ((const gchar *) place, "<speak", 6) == 0 &&
          (place[6] == '>' || g_ascii_isspace (place[6]));
  }
  return FALSE;
}

gboolean
cltts_has_epub_head (const guint8 head[CLTTS_EPUB_HEAD_BYTES])
{
  return has_prefix (head, LOCAL_HEADER_SIZE, "PK\003\004") &&
      has_prefix (head + LOCAL_HEADER_SIZE, CLTTS_EPUB_HEAD_BYTES - LOCAL_HEADER_SIZE,
          "mimetypeapplication/epub+zip");
}

static gsize
read_16 (const guint8 *data)
{
  return data[0] | (gsize) data[1] << 8;
}

/* Other formats have a container.xml too, but no package file. A search for the names would also
 * find those of an EPUB that is stored inside the archive. */
gboolean
cltts_has_epub_directory (const guint8 *tail, gsize size)
{
  static const gchar container[] = "META-INF/container.xml";
  gboolean has_container = FALSE, has_package = FALSE;
  gsize end = size - MIN (size, END_SIZE), length;

  while (end > 0 && !has_prefix (tail + end, END_SIZE, "PK\005\006"))
    end--;
  if (end == 0)
    return FALSE;
  length = read_16 (tail + end + END_DIRECTORY_SIZE) |
      read_16 (tail + end + END_DIRECTORY_SIZE + 2) << 16;

  for (gsize at = end - MIN (end, length);
       at + ENTRY_SIZE <= end && has_prefix (tail + at, ENTRY_SIZE, "PK\001\002");) {
    const guint8 *lengths = tail + at + ENTRY_LENGTHS, *name = tail + at + ENTRY_SIZE;
    gsize n_name = MIN (read_16 (lengths), end - at - ENTRY_SIZE);

    has_container |= n_name == strlen (container) && has_prefix (name, n_name, container);
    has_package |= n_name > 4 && has_prefix (name + n_name - 4, 4, ".opf");
    at += ENTRY_SIZE + n_name + read_16 (lengths + 2) + read_16 (lengths + 4);
  }
  return has_container && has_package;
}
