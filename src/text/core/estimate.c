#include "src/text/core/estimate.h"

/* In milliseconds, fitted to Piper's and Kokoro's voices on novels and manuals. A change moves the
 * bookmarks that players have stored. tests/bench/bench_player.py measures the error. */
#define SILENT_ENDS 300
#define SPACE 45
#define LETTER 58
#define SYLLABLE 200 /* of a script that has one character for each */
#define DIGIT 370
#define SPELLED_LETTER 300
#define SYMBOL 250
#define CLAUSE 150
/* A longer word in capitals is read as a word. */
#define MAX_SPELLED 4

static gboolean
is_spelled (const ClttsText *text, guint index)
{
  gint64 start = index, end = index;

  while (end - start <= MAX_SPELLED && g_unichar_isupper (cltts_text_at (text, start - 1)))
    start--;
  while (end - start <= MAX_SPELLED && g_unichar_isupper (cltts_text_at (text, end)))
    end++;
  return start < index && end > index && end - start <= MAX_SPELLED;
}

static guint
weigh (const ClttsText *text, guint index)
{
  gunichar c = text->chars[index].c;

  if (c == ' ')
    return SPACE;
  if (g_unichar_isdigit (c))
    return DIGIT;
  if (g_unichar_isalpha (c) && g_unichar_iswide (c))
    return SYLLABLE;
  if (g_unichar_isalpha (c) || g_unichar_ismark (c))
    return is_spelled (text, index) ? SPELLED_LETTER : LETTER;
  if (cltts_char_in (c, ",;:—–()，、；："))
    return CLAUSE;
  /* As in an address or a file's name. */
  if (cltts_char_in (c, "./") && g_unichar_isalnum (cltts_text_at (text, index + 1)))
    return SYMBOL;
  return cltts_char_in (c, "%&@+=$€£") ? SYMBOL : 0;
}

GTimeSpan
cltts_estimate_speech (const ClttsText *sentence, gdouble speed, gboolean is_trimmed)
{
  guint64 milliseconds = is_trimmed ? 0 : SILENT_ENDS;

  for (guint i = 0; i < sentence->length; i++)
    milliseconds += weigh (sentence, i);
  return (GTimeSpan) ((gdouble) milliseconds * G_TIME_SPAN_MILLISECOND / speed);
}
