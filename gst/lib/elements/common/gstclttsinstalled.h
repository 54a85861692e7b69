/* What the "list-voices" signal answers. */
#pragma once

#include <gst/gst.h>

/* It reads each installed model's description, and loads none. Returns: (transfer full) */
GstStructure *gst_cltts_list_installed (void);
