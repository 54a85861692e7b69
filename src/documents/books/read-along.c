/* The audio goes into the archive as it is made. The text follows at the end, when all the times
 * are known. The EPUB is read a second time here, with the place of each piece of text in its page,
 * so that the books of all other jobs need not carry those places. */
#include "src/documents/books/read-along.h"

#include <string.h>

#include "opencl/base/macros.h"
#include "src/documents/books/epub-upgrade.h"
#include "src/documents/books/sentence-spans.h"
#include "src/documents/books/xml-edit.h"
#include "src/documents/books/zip-writer.h"
#include "src/error.h"

#define MIMETYPE "application/epub+zip"
#define OVERLAY "<smil xmlns='http://www.w3.org/ns/SMIL' version='3.0'><body/></smil>"
#define ACTIVE_CLASS "-epub-media-overlay-active"
/* The first rule keeps the book's own rules for spans off ours. The highlight lets the page show
 * through, so that it suits light and dark themes. */
#define STYLE \
  "span." CLTTS_SPAN_CLASS "[id] { all: unset }\n" \
  "." ACTIVE_CLASS " { background-color: rgba(255, 200, 0, 0.4) !important }\n"

/* The arrays of these two, and of ClttsMove, are sorted by their first field. Offsets are in bytes
 * of the whole book. */
typedef struct {
  gsize start, end;
} Sentence;

typedef struct {
  gsize offset;
  gint64 time;
} Word;

typedef struct {
  gchar *path;
  gint64 start, end, lead;
} Audio;

/* An element of a page, and when it is heard. */
typedef struct {
  ClttsSentenceSpan span;
  guint page;
  const Audio *audio; /* NULL if the clip is empty */
  gint64 begin, end;
} Clip;

struct _ClttsReadAlong {
  GBytes *file;
  const ClttsBook *spoken;
  ClttsBook *whole;
  ClttsEpubSource source;
  ClttsEpubPackage package;
  GHashTable *items; /* the manifest's elements, by path */
  gchar *folder;     /* for the files that are added */
  ClttsZipWriter *zip;
  GHashTable *written; /* a set of paths */

  GArray *sentences, *words, *audios;
  /* The last offset that was converted, in the spoken book. */
  guint64 character;
  gsize byte;
  guint chapter;
};

/* Times */

/* Returns: the byte of the whole book at which the spoken book's character @offset stands */
static gsize
convert_offset (ClttsReadAlong *self, guint64 offset)
{
  const ClttsChapter *chapters = (const ClttsChapter *) self->spoken->chapters->data;
  const gchar *text = self->spoken->text->str;

  for (; self->character < offset && text[self->byte]; self->character++)
    self->byte = g_utf8_next_char (text + self->byte) - text;
  for (; self->character > offset; self->character--)
    self->byte = g_utf8_prev_char (text + self->byte) - text;
  while (self->byte < chapters[self->chapter].start)
    self->chapter--;
  while (self->chapter + 1 < self->spoken->chapters->len &&
      self->byte >= chapters[self->chapter + 1].start)
    self->chapter++;
  return g_array_index (self->whole->chapters, ClttsChapter, chapters[self->chapter].index).start +
      (self->byte - chapters[self->chapter].start);
}

void
cltts_read_along_add_word (ClttsReadAlong *self, guint64 offset, gint64 start)
{
  g_array_append_vals (self->words, &(Word){ convert_offset (self, offset), start }, 1);
}

void
cltts_read_along_add_sentence (ClttsReadAlong *self, guint64 offset, guint64 length, gint64 start)
{
  Sentence sentence = { .start = convert_offset (self, offset) };

  /* The character after the sentence may be in a later chapter of the whole book. */
  sentence.end = convert_offset (self, offset + MAX (length, 1) - 1) + 1;
  g_array_append_val (self->sentences, sentence);
  cltts_read_along_add_word (self, offset, start);
}

static ClttsSpot
locate (gsize offset, gpointer data)
{
  ClttsReadAlong *self = data;
  guint n_moves = cltts_count_up_to (self->source.moves, offset), number;
  const ClttsMove *move =
      n_moves ? &g_array_index (self->source.moves, ClttsMove, n_moves - 1) : NULL;

  if (!move || offset - move->from >= move->size)
    return (ClttsSpot){ 0 };
  offset = move->to + (offset - move->from);
  number = cltts_count_up_to (self->sentences, offset);
  if (number == 0 || offset >= g_array_index (self->sentences, Sentence, number - 1).end)
    return (ClttsSpot){ 0 };
  return (ClttsSpot){ .sentence = number, .offset = offset };
}

static gint
compare_clips (gconstpointer one, gconstpointer other)
{
  gsize a = (*(Clip *const *) one)->span.spot.offset,
        b = (*(Clip *const *) other)->span.spot.offset;

  return (a > b) - (a < b);
}

/* Each clip lasts until the next one that is heard begins, so that the pauses are played too. A
 * note is heard at the end of its chapter, so that order is not the pages' own. */
static void
time_clips (ClttsReadAlong *self, GArray *clips)
{
  g_autoptr (GPtrArray) heard = g_ptr_array_new ();
  const Audio *audio = (const Audio *) self->audios->data;
  Clip *last = NULL;

  for (guint i = 0; i < clips->len; i++)
    g_ptr_array_add (heard, &g_array_index (clips, Clip, i));
  g_ptr_array_sort (heard, compare_clips);
  for (guint i = 0, n_audios = self->audios->len; i < heard->len && n_audios > 0; i++) {
    Clip *clip = heard->pdata[i];
    ClttsSpot spot = clip->span.spot;
    gint64 time;

    if (!last || last->span.spot.sentence != spot.sentence)
      spot.offset = g_array_index (self->sentences, Sentence, spot.sentence - 1).start;
    time =
        g_array_index (self->words, Word, MAX (cltts_count_up_to (self->words, spot.offset), 1) - 1)
            .time;
    for (; n_audios > 1 && time >= audio[1].start; n_audios--)
      audio++;
    clip->audio = audio;
    clip->end = audio->lead + audio->end - audio->start;
    if (last && last->audio == audio)
      clip->begin = last->end = CLAMP (audio->lead + time - audio->start, last->begin, clip->end);
    last = clip;
  }
}

/* The archive */

static gboolean
add_file (ClttsReadAlong *self, const gchar *path, GBytes *content, gboolean packs, GError **error)
{
  g_hash_table_add (self->written, g_strdup (path));
  return cltts_zip_writer_add (self->zip, path + 1, content, packs, error);
}

static gboolean
add_document (
    ClttsReadAlong *self, const gchar *path, xmlDoc *document, gboolean indents, GError **error)
{
  g_autoptr (GBytes) content = cltts_xml_write (document, indents);

  return add_file (self, path, content, TRUE, error);
}

static void
add_item (ClttsReadAlong *self, const gchar *id, const gchar *path, const gchar *media_type)
{
  g_autofree gchar *link = cltts_xml_make_link (self->package.path, path);

  cltts_xml_add (
      self->package.manifest, "item", NULL, "id", id, "href", link, "media-type", media_type, NULL);
}

gboolean
cltts_read_along_add_narration (ClttsReadAlong *self, const ClttsNarration *part, GError **error)
{
  g_autofree gchar *id = g_strdup_printf ("cltts-audio-%u", self->audios->len + 1);
  const Audio audio = { .path = g_strdup_printf (
                            "%s/%03u.%s", self->folder, self->audios->len + 1, part->extension),
    .start = part->start,
    .end = part->end,
    .lead = part->lead };

  g_array_append_val (self->audios, audio);
  add_item (self, id, audio.path, part->media_type);
  return add_file (self, audio.path, part->audio, FALSE, error);
}

/* Returns: (transfer full) */
static gchar *
format_time (gint64 time)
{
  return g_strdup_printf ("%u:%02u:%02u.%03u", (guint) (time / 3600000),
      (guint) (time / 60000 % 60), (guint) (time / 1000 % 60), (guint) (time % 1000));
}

/* @refines: (nullable): a link to the overlay; NULL for the whole book */
static void
add_duration (ClttsReadAlong *self, const gchar *refines, gint64 duration)
{
  g_autofree gchar *text = format_time (duration);

  cltts_xml_add (
      self->package.metadata, "meta", text, "property", "media:duration", "refines", refines, NULL);
}

/* Writes the overlay of the page that @clips are in, unless none is heard. @total: is added to */
static gboolean
add_overlay (ClttsReadAlong *self, const Clip *clips, guint count, gint64 *total, GError **error)
{
  const ClttsEpubPage *page = &g_array_index (self->source.pages, ClttsEpubPage, clips->page);
  g_autoptr (GBytes) empty = g_bytes_new_static (OVERLAY, strlen (OVERLAY));
  g_autoptr (xmlDoc) overlay = cltts_xml_parse (empty);
  g_autofree gchar *path = g_strdup_printf ("%s/page-%03u.smil", self->folder, clips->page + 1);
  g_autofree gchar *link = g_strdup_printf ("#cltts-overlay-%u", clips->page + 1);
  xmlNode *head = cltts_xml_find (xmlDocGetRootElement (page->document), "head");
  gint64 duration = 0;
  guint n_ids = 0;

  for (const Clip *clip = clips; clip < clips + count; clip++) {
    g_autofree gchar *id = cltts_xml_ensure_id (clip->span.element, &n_ids);
    g_autofree gchar *target = g_strconcat (page->path, "#", id, NULL);
    g_autofree gchar *text = cltts_xml_make_link (path, target);
    g_autofree gchar *audio = clip->audio ? cltts_xml_make_link (path, clip->audio->path) : NULL;
    g_autofree gchar *begin = format_time (clip->begin), *end = format_time (clip->end);
    xmlNode *pair;

    if (!audio || clip->end <= clip->begin)
      continue;
    pair = cltts_xml_add (xmlDocGetRootElement (overlay)->children, "par", NULL, NULL);
    cltts_xml_add (pair, "text", NULL, "src", text, NULL);
    cltts_xml_add (pair, "audio", NULL, "src", audio, "clipBegin", begin, "clipEnd", end, NULL);
    duration += clip->end - clip->begin;
  }
  if (head)
    cltts_xml_add (head, "style", STYLE, "type", "text/css", NULL);
  if (duration == 0)
    return TRUE;
  *total += duration;
  add_item (self, link + 1, path, "application/smil+xml");
  add_duration (self, link, duration);
  cltts_xml_set (g_hash_table_lookup (self->items, page->path), "media-overlay", link + 1);
  return add_document (self, path, overlay, TRUE, error);
}

static gboolean
is_version_2 (const ClttsReadAlong *self)
{
  g_autofree gchar *version =
      cltts_xml_dup_attribute (xmlDocGetRootElement (self->package.document), "version");

  return !version || *version < '3';
}

/* Writes the pages that have speech, with their overlays. */
static gboolean
add_pages (ClttsReadAlong *self, GError **error)
{
  g_autoptr (GArray) array = g_array_new (FALSE, FALSE, sizeof (Clip));
  const ClttsEpubPage *pages = (const ClttsEpubPage *) self->source.pages->data;
  gint64 total = 0;

  for (guint i = 0; i < self->source.pages->len; i++) {
    g_autoptr (GArray) spans =
        cltts_page_mark_sentences (&pages[i], self->source.text, locate, self);

    for (guint j = 0; j < spans->len; j++)
      g_array_append_vals (
          array, &(Clip){ .span = g_array_index (spans, ClttsSentenceSpan, j), .page = i }, 1);
  }
  time_clips (self, array);
  for (guint first = 0, end = 0; first < array->len; first = end) {
    const Clip *clips = (const Clip *) array->data;
    const ClttsEpubPage *page = &pages[clips[first].page];

    while (end < array->len && clips[end].page == clips[first].page)
      end++;
    if (!add_overlay (self, clips + first, end - first, &total, error))
      return FALSE;
    if (is_version_2 (self))
      cltts_epub_upgrade_page (page->document, g_hash_table_lookup (self->items, page->path));
    if (!add_document (self, page->path, page->document, FALSE, error))
      return FALSE;
  }
  add_duration (self, NULL, total);
  return TRUE;
}

/* Copies a file of the old archive, unless it has been written anew or is yet to be. */
static gboolean
copy_file (const gchar *name, const gchar *path, GBytes *content, gpointer data, GError **error)
{
  ClttsReadAlong *self = data;
  xmlNode *item = g_hash_table_lookup (self->items, path);
  g_autoptr (xmlDoc) page = NULL;

  if (g_str_equal (path, self->package.path) || !g_hash_table_add (self->written, g_strdup (path)))
    return TRUE;
  if (is_version_2 (self) && cltts_xml_has_word (item, "media-type", "application/xhtml+xml"))
    page = cltts_xml_parse (content);
  if (!page || cltts_xml_entities_exceed (page, g_bytes_get_size (content)))
    return cltts_zip_writer_add (self->zip, name, content, TRUE, error);
  cltts_epub_upgrade_page (page, item);
  return add_document (self, path, page, FALSE, error);
}

static gboolean
upgrade_package (ClttsReadAlong *self, GError **error)
{
  ClttsEpubPackage *package = &self->package;
  g_autofree gchar *path = g_strconcat (self->folder, "/nav.xhtml", NULL);
  g_autofree gchar *ncx_path = cltts_epub_package_dup_path (
      package, cltts_epub_package_get_item (package, package->spine, "toc"));
  g_autoptr (xmlDoc) ncx = NULL, navigation = NULL;

  if (!cltts_zip_unpack (&package->zip, ncx_path, error))
    return FALSE;
  ncx = cltts_zip_parse (&package->zip, ncx_path, NULL);
  navigation = cltts_epub_upgrade_package (package, path, ncx, ncx_path);
  return add_document (self, path, navigation, TRUE, error);
}

/* A reading system tells two releases of a book apart by this date. */
static void
set_modified (ClttsReadAlong *self)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree gchar *date = g_date_time_format (now, "%Y-%m-%dT%H:%M:%SZ");

  CLTTS_XML_FOR_EACH (meta, self->package.metadata, "meta") {
    if (cltts_xml_has_word (meta, "property", "dcterms:modified") &&
        !cltts_xml_has_word (meta, "refines", NULL)) {
      xmlNodeSetContent (meta, BAD_CAST date);
      return;
    }
  }
  cltts_xml_add (self->package.metadata, "meta", date, "property", "dcterms:modified", NULL);
}

gboolean
cltts_read_along_finish (ClttsReadAlong *self, GError **error)
{
  if (!add_pages (self, error) ||
      !cltts_zip_for_each (&self->package.zip, copy_file, self, error) ||
      (is_version_2 (self) && !upgrade_package (self, error)))
    return FALSE;
  cltts_xml_add (
      self->package.metadata, "meta", ACTIVE_CLASS, "property", "media:active-class", NULL);
  set_modified (self);
  return add_document (self, self->package.path, self->package.document, FALSE, error) &&
      cltts_zip_writer_finish (self->zip, error);
}

/* Opening */

/* The texts themselves may differ, since a script's labels are blanked where they stand. */
static gboolean
has_same_chapters (const ClttsReadAlong *self)
{
  const ClttsChapter *spoken = (const ClttsChapter *) self->spoken->chapters->data;
  const ClttsChapter *all = (const ClttsChapter *) self->whole->chapters->data;

  for (guint i = 0; i < self->spoken->chapters->len; i++) {
    guint index = spoken[i].index;

    if (index >= self->whole->chapters->len ||
        cltts_book_get_chapter_end (self->spoken, i) - spoken[i].start !=
            cltts_book_get_chapter_end (self->whole, index) - all[index].start)
      return FALSE;
  }
  return TRUE;
}

static gboolean
open_book (ClttsReadAlong *self, GError **error)
{
  ClttsEpubPackage *package = &self->package;
  g_autoptr (GBytes) mimetype = g_bytes_new_static (MIMETYPE, strlen (MIMETYPE));
  g_autofree gchar *base = NULL;

  self->whole = cltts_epub_read (self->file, &self->source, error);
  if (!self->whole || !cltts_epub_package_open (package, self->file, error))
    return FALSE;
  if (!package->metadata || !package->manifest)
    return cltts_fail (error, CLTTS_ERROR_FORMAT, "The EPUB has no metadata. " CLTTS_ZIP_GET_AGAIN);
  if (!has_same_chapters (self))
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The text to speak is not the EPUB's own, so its sentences cannot be found in the pages. "
        "Write audio instead.");
  g_array_sort (self->source.moves, cltts_compare_sizes);
  CLTTS_XML_FOR_EACH (item, package->manifest, "item") {
    g_autofree gchar *path = cltts_epub_package_dup_path (package, item);

    /* Some books list a page again for each of its sections. */
    if (path && !g_hash_table_contains (self->items, path))
      g_hash_table_insert (self->items, g_steal_pointer (&path), item);
    if (cltts_xml_has_word (item, "media-overlay", NULL))
      return cltts_fail (error, CLTTS_ERROR_FORMAT,
          "The EPUB has a narration already. Start from the edition without one.");
  }
  base = g_path_get_dirname (package->path);
  self->folder = g_build_filename (base, "cltts-narration", NULL);
  return add_file (self, "/mimetype", mimetype, FALSE, error);
}

ClttsReadAlong *
cltts_read_along_new (GBytes *file, const ClttsBook *spoken, GOutputStream *stream, GError **error)
{
  ClttsReadAlong *self = cltts_new (ClttsReadAlong, .file = g_bytes_ref (file), .spoken = spoken,
      .items = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
      .zip = cltts_zip_writer_new (stream),
      .written = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
      .sentences = g_array_new (FALSE, FALSE, sizeof (Sentence)),
      .words = g_array_new (FALSE, FALSE, sizeof (Word)),
      .audios = cltts_string_owning_array_new (Audio, path));

  if (!open_book (self, error))
    g_clear_pointer (&self, cltts_read_along_free);
  return self;
}

void
cltts_read_along_free (ClttsReadAlong *self)
{
  g_clear_pointer (&self->whole, cltts_book_free);
  cltts_epub_source_clear (&self->source);
  cltts_epub_package_clear (&self->package);
  g_bytes_unref (self->file);
  g_hash_table_unref (self->items);
  g_free (self->folder);
  cltts_zip_writer_free (self->zip);
  g_hash_table_unref (self->written);
  g_array_unref (self->sentences);
  g_array_unref (self->words);
  g_array_unref (self->audios);
  g_free (self);
}
