/* Small macros and helpers for every layer. */
#pragma once

#include <glib.h>

/* Holds @mutex to the end of the scope. */
#define CLTTS_LOCKED(mutex) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (mutex)

/* Returns: (transfer full): a new @Type with the fields that follow it, and zeros in the others */
#define cltts_new(Type, ...) ((Type *) g_memdup2 (&(Type){ __VA_ARGS__ }, sizeof (Type)))

/* Defines prefix_ref() and prefix_unref() for a @Type from g_atomic_rc_box_new().
 * @clear: (nullable): frees the fields of a @Type */
#define CLTTS_DEFINE_REF_COUNTING(Type, prefix, clear) \
  Type *prefix##_ref (Type *self) /* NOLINT(bugprone-macro-parentheses): a type */ \
  { \
    return g_atomic_rc_box_acquire (self); \
  } \
  void prefix##_unref (Type *self) /* NOLINT(bugprone-macro-parentheses): a type */ \
  { \
    g_atomic_rc_box_release_full (self, (GDestroyNotify) (clear)); \
  }

/* These are g_set_error() and g_propagate_error() with the value FALSE, for a return statement. */
#define cltts_fail_in_domain(error, domain, ...) (g_set_error (error, domain, __VA_ARGS__), FALSE)
#define cltts_fail_with(error, cause) (g_propagate_error (error, cause), FALSE)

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

/* The same for a first field that is a time: a gint64. */
static inline gint
cltts_compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

/* Returns: (transfer full): an empty array that calls @clear on each element that it drops */
static inline GArray *
cltts_owning_array_new (guint element_size, GDestroyNotify clear)
{
  GArray *array = g_array_new (FALSE, TRUE, element_size);

  g_array_set_clear_func (array, clear);
  return array;
}

static inline void
cltts_clear_string (gpointer string)
{
  g_free (*(gchar **) string);
}

/* An owning array of a @Type whose only allocation is its first field, the string @field. */
#define cltts_string_owning_array_new(Type, field) \
  (G_STATIC_ASSERT_EXPR (G_STRUCT_OFFSET (Type, field) == 0), \
      cltts_owning_array_new (sizeof (Type), cltts_clear_string))

/* Defines name(), which does sums[i] += factor * values[i], for values of a @Type. Its inner loop
 * has a fixed length, so that the compiler uses vectors. */
#define CLTTS_DEFINE_ADD_MULTIPLE(name, Type) \
  static void name ( \
      gfloat *restrict sums, const Type *restrict values, gfloat factor, gsize count) \
  { \
    for (; count >= 16; count -= 16, sums += 16, values += 16) { \
      for (gsize i = 0; i < 16; i++) \
        sums[i] += factor * (gfloat) values[i]; \
    } \
    for (gsize i = 0; i < count; i++) \
      sums[i] += factor * (gfloat) values[i]; \
  }

/* Returns: how many elements of @array have a first field of at most @key. The array is sorted by
 * cltts_compare_sizes(). */
static inline guint
cltts_count_up_to (GArray *array, gsize key)
{
  gsize element_size = g_array_get_element_size (array);
  guint low = 0, high = array->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (cltts_compare_sizes (array->data + middle * element_size, &key) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
