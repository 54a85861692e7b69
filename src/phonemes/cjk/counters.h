/* Japanese numbers with their counters. Each changes the sound of the other: 一 and 本 are ichi and
 * hon, but 一本 is ippon, and 三本 is sanbon. */
#pragma once

#include <glib.h>

typedef struct {
  const gchar *number;  /* in kanji, such as 二十四 */
  const gchar *counter; /* the next word as it is written, or "" if that is no counter */
  const gchar *reading; /* of the counter alone, in katakana */
  gboolean follows_month;
} ClttsCount;

/* Whether the word @written counts things if it follows a number, whatever MeCab takes it for. */
gboolean cltts_is_counter (const gchar *written);

/* Returns: (transfer full): the number and its counter in katakana */
gchar *cltts_count_read (const ClttsCount *count);
