/* What the jobs and the server can set on a cltts element, beyond its properties. Fields are set
 * only before the element starts, and so need no lock. Each pointer is nullable. */
#pragma once

#include "gst/lib/elements/common/gstclttsdryrun.h"
#include "src/engine/work-folder.h"
#include "src/text/markup/inline-tags.h"

typedef struct {
  /* For the text of a server's client. No property sets these two, so plain text is never a command
   * anywhere else. The table is owned, and maps each name that the text may use to "model" or
   * "model#voice". The text may also name the pinned model's voices, and nothing else installed. */
  ClttsInlineTags inline_tags;
  GHashTable *client_voices;

  /* Both are owned. The element uses this engine whenever it needs this model, whatever the model's
   * files hold by then, and on whichever device the engine is. */
  gchar *pinned_model;
  ClttsEngine *pinned_engine;

  /* Both are borrowed, and must live until the element has stopped. */
  const GstClttsDryRun *dry_run;
  ClttsWorkFolder *work_folder;
} GstClttsExtras;
