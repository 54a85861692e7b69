/* Each of our readers, as a function that takes any bytes and checks what it makes of them. */
#pragma once

#include <glib.h>

typedef void (*Target) (const guint8 *data, gsize size);

/* Returns: (nullable) */
Target target_find (const gchar *name);
/* Returns: (nullable): NULL after the last */
const gchar *target_get_name (guint index);
/* Returns: (transfer full): GBytes that @name takes, from the folder of the tests' @data */
GPtrArray *target_load_seeds (const gchar *name, const gchar *data);
