/* Finds what a user may have meant by a mistyped name. */
#pragma once

#include <glib.h>

/* @names: (element-type utf8)
 * Returns: (transfer full): a sentence such as " Did you mean a or b?", or "" if no name is near */
gchar *cltts_suggest (const gchar *typed, const GPtrArray *names);
