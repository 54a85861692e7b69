/* Small macros for every layer. */
#pragma once

#include <glib.h>

/* Holds @mutex to the end of the scope. */
#define CLTTS_LOCKED(mutex) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (mutex)

#define CLTTS_DIV_UP(a, b) (((a) + (b) -1) / (b))
#define CLTTS_ROUND_UP(a, b) (CLTTS_DIV_UP (a, b) * (b))

/* For g_ptr_array_sort(), on an array of strings. */
static inline gint
cltts_compare_strings (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (*(const gchar *const *) a, *(const gchar *const *) b);
}

/* For g_array_sort(), on an array of structures whose first field is a gsize. */
static inline gint
cltts_compare_sizes (gconstpointer a, gconstpointer b)
{
  return (*(const gsize *) a > *(const gsize *) b) - (*(const gsize *) a < *(const gsize *) b);
}
