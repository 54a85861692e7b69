/* The store's folder, and the voices that `cltts clone` has saved in it. src/voices/store.h finds
 * the models there. */
#pragma once

#include <glib.h>

/* $CLTTS_MODELS, else $XDG_DATA_HOME/cltts/models. Returns: (transfer full) */
gchar *cltts_store_get_folder (void);

/* Returns: (transfer full): the names of the saved voices, sorted */
GStrv cltts_store_list_voices (void);
/* @name: a saved voice's name, or the path of its file
 * Returns: (transfer full): where that voice is, or would be saved */
gchar *cltts_store_get_voice_path (const gchar *name);
/* Returns: (transfer full) (nullable): the same path, if the voice exists */
gchar *cltts_store_find_voice (const gchar *name, GError **error);
