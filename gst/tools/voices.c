/* `cltts voices` */
#include "gst/tools/commands.h"
#include "gst/tools/hub.h"
#include "src/models/store.h"

typedef struct {
  gchar *filter;
  GStrv installed;
  gboolean shows_speakers;
} Listing;

static gboolean
matches (const Listing *self, const gchar *name, const gchar *details)
{
  g_autofree gchar *line = g_strjoin (" ", name, details, NULL);
  g_autofree gchar *small = g_ascii_strdown (line, -1);

  return strstr (g_strdelimit (small, "_", '-'), self->filter) != NULL;
}

static gboolean
print_line (const Listing *self, const gchar *name, const gchar *details)
{
  if (matches (self, name, details))
    g_print ("  %-36s %s\n", name, details);
  return matches (self, name, details);
}

static void
append_speakers (GString *details, gint64 count)
{
  if (count > 1)
    g_string_append_printf (details, ", %" G_GINT64_FORMAT " speakers", count);
}

static void
print_installed (const Listing *self, const gchar *name)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsModel) model = cltts_store_open (name, &error);
  g_autoptr (GString) details = g_string_new (model ? model->languages : error->message);
  GStrv speakers = model ? model->speakers : NULL;

  if (model)
    g_string_append_printf (details, ", %u Hz%s%s", model->sample_rate,
        model->family->encode ? ", clones" : "",
        g_str_equal (name, CLTTS_DEFAULT_MODEL) ? " (default)" : "");
  append_speakers (details, speakers ? g_strv_length (speakers) : 0);
  if (!print_line (self, name, details->str))
    return;
  for (guint i = 0; self->shows_speakers && speakers && speakers[i]; i++)
    g_print ("    %4u %s\n", i, speakers[i]);
}

static void
print_offer (const Listing *self, const gchar *name, JsonNode *voice)
{
  g_autoptr (GString) details =
      g_string_new (cltts_json_string (cltts_json_find (voice, "language.name_english"), "Piper"));
  g_autofree gchar *size = NULL;
  JsonObjectIter iter;
  gboolean has_files = cltts_json_iterate (cltts_json_member (voice, "files"), &iter);
  guint64 bytes = 0;
  JsonNode *file;

  while (has_files && json_object_iter_next (&iter, NULL, &file))
    bytes += cltts_json_int (cltts_json_member (file, "size_bytes"), 0);
  size = g_format_size (bytes);
  g_string_append_printf (details, ", %s", size);
  append_speakers (details, cltts_json_int (cltts_json_member (voice, "num_speakers"), 1));
  print_line (self, name, details->str);
}

static gboolean
is_installed (const Listing *self, const gchar *name)
{
  return g_strv_contains ((const gchar *const *) self->installed, name);
}

/* Without a network, the installed ones are still worth listing. */
static void
print_downloadable (const Listing *self)
{
  g_autoptr (ClttsHub) hub = cltts_hub_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) index = cltts_hub_read_voices (hub, &error);
  g_autoptr (GList) names = index ? json_object_get_members (json_node_get_object (index)) : NULL;

  if (error)
    cltts_command_log ("The Piper voices to download are not listed. %s", error->message);
  g_print ("To download with `cltts pull NAME`:\n");
  names = g_list_sort (names, (GCompareFunc) g_strcmp0);
  for (GList *link = names; link; link = link->next) {
    if (!is_installed (self, link->data))
      print_offer (self, link->data, cltts_json_member (index, link->data));
  }
  for (const gchar *const *name = cltts_voxcpm_repositories; *name; name++) {
    if (!is_installed (self, *name))
      print_line (self, *name, "clones; needs a GPU for real time");
  }
  g_print ("\n");
}

gboolean
cltts_command_voices (GStrv *argv, GError **error)
{
  g_auto (GStrv) installed = cltts_store_list_models ();
  g_auto (GStrv) saved = cltts_store_list_voices ();
  g_autofree gchar *filter = NULL;
  gboolean only_installed = FALSE;
  Listing self = { .installed = installed };
  const GOptionEntry entries[] = {
    { "installed", 'i', 0, G_OPTION_ARG_NONE, &only_installed,
        "Only those; it then needs no network", NULL },
    { "speakers", 's', 0, G_OPTION_ARG_NONE, &self.shows_speakers,
        "List the speakers of each installed model", NULL },
    { NULL },
  };

  if (!cltts_command_parse (argv, "[WORD]", 1,
          "Lists the models to download, those that are installed, and the saved voices.\n"
          "With a WORD, only the lines that have it.\n\n"
          "  cltts voices german\n"
          "  cltts voices --installed --speakers",
          entries, error))
    return FALSE;
  self.filter = filter =
      g_strdelimit (g_ascii_strdown ((*argv)[1] ? (*argv)[1] : "", -1), "_", '-');

  if (!only_installed)
    print_downloadable (&self);
  g_print (*installed ? "Installed:\n" : "Installed: none. `cltts pull` gets the default voice.\n");
  for (guint i = 0; installed[i]; i++)
    print_installed (&self, installed[i]);
  if (*saved)
    g_print ("\nSaved voices:\n");
  for (guint i = 0; saved[i]; i++)
    print_line (&self, saved[i], "for any VoxCPM model");
  return TRUE;
}
