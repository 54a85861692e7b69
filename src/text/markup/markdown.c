/* The dialect of streamed plain text, in which a line may start with one of Markdown's markers.
 * The start of each line is held back until it is known to be a marker or not, and the rest passes
 * at once. A whole Markdown file is parsed by md4c instead; see src/documents/books/markdown.c. */
#include "opencl/base/regex.h"
#include "src/text/core/rewrite.h"
#include "src/text/markup/dialect.h"
#include "src/text/markup/html-filter.h"
#include "src/text/sentences/breaks.h"

#define MARKER_CHARS " \t>#*+-•_=|:~`[]0123456789ivx.)"
#define MAX_HELD 256

#define FENCE "^\\s*(?:```|~~~)[`~]* ?[\\w+#-]*\\s*$"
#define RULE "^(?:[\\s|:]*[-*_=]){3,}[\\s|:]*$"
#define MARKER \
  "^\\s*(?:>(?![0-9=])\\s*)*(?:(#{1,6}\\s+)|(\\|\\s*)|([-*+•]\\s+(?:\\[[ xX]\\]\\s+)?)|" \
  "(?=([0-9]{1,2}|[ivx]{1,5})[.)]\\s))?"

/* Language models write such a line for a heading. */
#define BOLD_LINE "^\\s*(?:[0-9]+[.)] )?(\\*\\*|__)(?:(?!\\1).)+\\1\\*?:?\\s*$"

/* Wrapped prose fills its lines at least so far. */
#define MIN_WRAPPED_LINE 60

enum { HEADING = 1, ROW, BULLET, NUMBER };

typedef struct {
  ClttsDialect parent;
  ClttsHtmlFilter *html;
  ClttsText *held;
  ClttsText *line;  /* as much of its start as a heading may have */
  gboolean in_line; /* past its start */
  gboolean in_code;
  gboolean may_be_wrapped; /* the line before may go on in this one */
  gint block;              /* the marker that began it, or 0 */
  gunichar last;           /* the last visible character; 0 at the start of a block */
  gunichar previous;
} Markdown;

static gboolean
text_is (const ClttsText *text, const gchar *pattern)
{
  g_autofree gchar *utf8 = cltts_text_to_utf8 (text);

  return cltts_regex_matches (pattern, utf8);
}

static void
end_block (Markdown *self)
{
  cltts_composer_end_block (self->parent.composer);
  self->block = 0;
  self->last = 0;
}

static void
pass (Markdown *self, ClttsChar c)
{
  if (self->in_code && self->parent.options->skips_code)
    return;
  if (self->block == ROW && c.c == '|')
    c.c = ',';
  if (!g_unichar_isspace (c.c))
    self->last = c.c;
  if (self->line->length < MAX_HELD)
    cltts_text_append (self->line, c.c, c.offset);
  cltts_composer_push (self->parent.composer, c);
}

/* Wrapped prose can put a dash or a number at the start of a line, too. */
static gboolean
may_start_item (const Markdown *self, gint kind, const gchar *marker, gunichar next)
{
  if (self->block || !self->last || cltts_char_in (self->last, ".:!?*"))
    return TRUE;
  return kind == NUMBER ? cltts_is_listed (marker, " 1 i ")
                        : *marker != '-' || !g_unichar_islower (next);
}

/* Returns: how many of the held characters are a marker */
static guint
take_marker (Markdown *self, gunichar next)
{
  g_autofree gchar *utf8 = cltts_text_to_utf8 (self->held);
  g_autoptr (GMatchInfo) info = NULL;
  g_auto (GStrv) groups = NULL;
  gint kind;

  /* As in ">$5", where the sign is no quotation's. */
  if (g_unichar_type (next) == G_UNICODE_CURRENCY_SYMBOL && g_str_has_suffix (utf8, ">"))
    return 0;
  g_regex_match (cltts_regex (MARKER), utf8, 0, &info);
  groups = g_match_info_fetch_all (info);
  kind = (gint) g_strv_length (groups) - 1;
  if (kind >= BULLET && !may_start_item (self, kind, groups[kind], next))
    return 0;
  /* As in "**Name:** Ann", which language models write as a list without bullets. */
  if (kind == 0 && g_str_equal (utf8, "**") && g_unichar_isupper (next) && !self->may_be_wrapped)
    kind = BULLET;
  if (kind > 0) {
    end_block (self);
    self->block = kind;
  }
  return g_utf8_strlen (groups[0], -1);
}

static void
release_held (Markdown *self, gunichar next)
{
  guint first = self->held->length > 0 && !self->in_code ? take_marker (self, next) : 0;

  for (guint i = first; i < self->held->length; i++)
    pass (self, self->held->chars[i]);
  self->held->length = 0;
  self->in_line = TRUE;
}

static void
end_line (Markdown *self)
{
  gboolean is_marks = self->held->length > 0;

  if (!self->in_line && (!is_marks || text_is (self->held, "^[\\s>]*$"))) {
    if (self->block)
      end_block (self);
    self->last = 0;
  } else if (is_marks && (text_is (self->held, FENCE) || text_is (self->held, RULE))) {
    self->in_code ^= text_is (self->held, FENCE);
    end_block (self);
  } else {
    release_held (self, 0);
    if (self->in_code || self->block == HEADING || self->block == ROW ||
        text_is (self->line, BOLD_LINE))
      end_block (self);
  }
  self->may_be_wrapped = !self->block && self->line->length >= MIN_WRAPPED_LINE;
  self->line->length = 0;
  self->held->length = 0;
  self->in_line = FALSE;
}

static gboolean
may_be_marker (const Markdown *self, gunichar c)
{
  if (self->in_line || self->held->length == MAX_HELD)
    return FALSE;
  if (cltts_char_in (c, MARKER_CHARS))
    return TRUE;
  return self->held->length > 0 &&
      (cltts_text_at (self->held, self->held->length - 1) == '[' ? cltts_char_in (c, "xX")
                                                                 : text_is (self->held, FENCE));
}

static void
push_text (gpointer data, ClttsChar c)
{
  Markdown *self = data;
  gunichar previous = self->previous;

  self->previous = c.c;
  if (!self->parent.options->normalize) {
    release_held (self, c.c);
    cltts_composer_push (self->parent.composer, c);
  } else if (cltts_breaks_is_line_end (c.c)) {
    if (c.c != '\n' || previous != '\r')
      end_line (self);
    cltts_composer_push (self->parent.composer, c);
  } else if (may_be_marker (self, c.c)) {
    cltts_text_append (self->held, c.c, c.offset);
  } else {
    release_held (self, c.c);
    pass (self, c);
  }
}

static void
push (gpointer data, ClttsChar c)
{
  Markdown *self = data;

  if (self->parent.options->normalize && !self->in_code) {
    cltts_html_filter_push (self->html, c);
    return;
  }
  cltts_html_filter_finish (self->html);
  push_text (self, c);
}

static void
end_html_block (gpointer data)
{
  Markdown *self = data;

  /* A table's cell has no other way to break its lines. */
  if (self->block == ROW) {
    cltts_composer_break (self->parent.composer, CLTTS_BREAK_SENTENCE);
    return;
  }
  end_line (self);
  end_block (self);
}

static void
drain (gpointer data, gboolean for_good)
{
  Markdown *self = data;

  cltts_html_filter_release (self->html);
  if (!for_good) {
    /* Marks alone may still become a marker, but a number or a word is to be heard. */
    if (text_is (self->held, "[0-9ivx]"))
      release_held (self, 0);
    return;
  }
  end_line (self);
  end_line (self);
  self->in_code = FALSE;
}

void
cltts_markdown_pass_held (ClttsDialect *dialect)
{
  Markdown *self = (Markdown *) dialect;

  cltts_html_filter_release (self->html);
  release_held (self, 'A');
}

static gboolean
is_hiding (gconstpointer data)
{
  return cltts_html_filter_is_hiding (((const Markdown *) data)->html);
}

static void
finish (gpointer data)
{
  cltts_html_filter_finish (((Markdown *) data)->html);
}

static void
markdown_free (gpointer data)
{
  g_autofree Markdown *self = data;

  cltts_html_filter_free (self->html);
  cltts_text_free (self->held);
  cltts_text_free (self->line);
}

ClttsDialect *
cltts_markdown_new (void)
{
  static const ClttsHtmlHandler html_handler = {
    .text = push_text, .end_block = end_html_block, .malformed = cltts_dialect_report_malformed
  };
  Markdown *self = g_new (Markdown, 1);

  *self = (Markdown){ .parent = { .handler = { .text = push },
                          .drain = drain,
                          .is_hiding = is_hiding,
                          .finish = finish,
                          .free = markdown_free },
    .html = cltts_html_filter_new (&html_handler, self),
    .held = cltts_text_new (),
    .line = cltts_text_new () };
  return &self->parent;
}
