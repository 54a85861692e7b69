/* Lets SSML be read from its middle. */
#pragma once

#include <glib.h>

/* @ssml: UTF-8. @size: the bytes before the place at which reading is to start
 * Returns: (transfer full): the start tags, as written, of the elements that are open there */
gchar *cltts_ssml_dup_open_tags (const gchar *ssml, gsize size);
