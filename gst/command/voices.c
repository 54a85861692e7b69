/* `cltts voices` */
#include <stdio.h>

#include "gst/command/commands.h"
#include "gst/lib/modules/hub/hub.h"
#include "src/formats/json-writer.h"
#include "src/formats/json.h"
#include "src/voices/preferences.h"
#include "src/voices/store.h"

typedef struct {
  gchar *filter;
  GStrv installed;
  gboolean shows_speakers;
  JsonNode *json; /* NULL for a listing that people read */
  JsonNode *part; /* the array in @json that is being filled */
} Listing;

static gboolean
matches (const Listing *self, const gchar *name, const gchar *details)
{
  g_autofree gchar *line = g_strjoin (" ", name, details, NULL);
  g_autofree gchar *small = g_ascii_strdown (line, -1);

  return strstr (g_strdelimit (small, "_", '-'), self->filter) != NULL;
}

/* The object of a model or a voice. @languages: with spaces between */
static JsonNode *
new_entry (const gchar *name, const gchar *languages)
{
  g_auto (GStrv) codes = g_strsplit (languages, " ", -1);

  return cltts_json_new_object (
      "name", cltts_json_new_string (name), "languages", cltts_json_new_strings (codes), NULL);
}

/* @member: what @details are called in JSON */
static gboolean
print_line (const Listing *self, const gchar *name, const gchar *member, const gchar *details)
{
  if (!matches (self, name, details))
    return FALSE;
  if (self->json)
    cltts_json_append (self->part,
        cltts_json_new_object (
            "name", cltts_json_new_string (name), member, cltts_json_new_string (details), NULL));
  else
    g_print ("  %-36s %s\n", name, details);
  return TRUE;
}

/* Whether the model @name speaks when none is named. */
static gboolean
is_default (const gchar *name)
{
  g_auto (ClttsNamedVoice) preferred = { 0 };

  cltts_preferences_find_voice (NULL, &preferred, NULL);
  return g_str_equal (name, preferred.model ? preferred.model : CLTTS_DEFAULT_MODEL);
}

/* A model is listed if it matches, or any of its voices does. @details: as people are shown them */
static void
add_model (const Listing *self, const gchar *name, const ClttsModel *model, const gchar *details)
{
  g_autoptr (GArray) voices = cltts_model_list_voices (model);
  gboolean clones = (model->capabilities & CLTTS_MODEL_CLONES) != 0;
  g_autoptr (JsonNode) shown = cltts_json_new_array ();
  JsonNode *entry;

  for (guint i = 0; !clones && i < voices->len; i++) {
    const ClttsVoiceInfo *voice = &g_array_index (voices, ClttsVoiceInfo, i);

    if (matches (self, name, "") || matches (self, voice->name, voice->languages))
      cltts_json_append (shown, new_entry (voice->name, voice->languages));
  }
  if (!matches (self, name, details) && cltts_json_length (shown) == 0)
    return;

  entry = new_entry (name, model->languages);
  cltts_json_set (entry, "family", cltts_json_new_string (model->family->name));
  cltts_json_set (entry, "sample_rate", cltts_json_new_int (model->sample_rate));
  cltts_json_set (entry, "default", cltts_json_new_boolean (is_default (name)));
  cltts_json_set (entry, "clones", cltts_json_new_boolean (clones));
  cltts_json_set (entry, "speakers", cltts_json_new_strings (model->speakers));
  cltts_json_set (entry, "voices", g_steal_pointer (&shown));
  cltts_json_append (self->part, entry);
}

static void
begin_part (Listing *self, const gchar *member, const gchar *heading)
{
  if (self->json)
    cltts_json_set (self->json, member, self->part = cltts_json_new_array ());
  else
    g_print ("%s", heading);
}

static void
print_installed (const Listing *self, const gchar *name)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsModel) model = cltts_store_open (name, &error);
  g_autoptr (GString) details = NULL;
  g_autoptr (GArray) voices = NULL;
  gboolean is_shown;

  if (!model) {
    print_line (self, name, "error", error->message);
    return;
  }
  details = g_string_new (model->languages);
  g_string_append_printf (details, ", %u Hz%s%s", model->sample_rate,
      model->capabilities & CLTTS_MODEL_CLONES ? ", clones" : "",
      is_default (name) ? " (default)" : "");
  if (model->speakers)
    g_string_append_printf (details, ", %u speakers", g_strv_length (model->speakers));
  if (self->json) {
    add_model (self, name, model, details->str);
    return;
  }
  is_shown = print_line (self, name, "summary", details->str);
  for (guint i = 0; is_shown && self->shows_speakers && model->speakers && model->speakers[i]; i++)
    g_print ("    %4u %s\n", i, model->speakers[i]);

  /* The voices of a model that clones are the saved ones, which are listed once for all. */
  if (model->capabilities & CLTTS_MODEL_CLONES)
    return;
  voices = cltts_model_list_voices (model);
  for (guint i = 0; i < voices->len; i++) {
    const ClttsVoiceInfo *voice = &g_array_index (voices, ClttsVoiceInfo, i);
    g_autofree gchar *about = g_strdup_printf ("%s, a voice of %s", voice->languages, name);

    if (matches (self, voice->name, about))
      g_print ("    %-34s %s\n", voice->name, about);
  }
}

static void
print_downloadable (Listing *self)
{
  g_autoptr (GPtrArray) models =
      g_ptr_array_new_with_free_func ((GDestroyNotify) cltts_publication_free);
  g_autoptr (GError) error = NULL;
  g_auto (ClttsHub) hub = { 0 };

  /* Without a network, the known models are still worth listing. */
  if (!cltts_hub_open (&hub, &(ClttsHubParams){ 0 }, &error) ||
      !cltts_hub_list (&hub, models, &error))
    cltts_command_log ("Some voices to download are not listed. %s", error->message);
  begin_part (self, "downloadable", "To download with `cltts pull NAME`:\n");
  for (guint i = 0; i < models->len; i++) {
    const ClttsPublication *model = models->pdata[i];

    if (!g_strv_contains ((const gchar *const *) self->installed, model->name))
      print_line (self, model->name, "summary", model->summary);
  }
  if (!self->json)
    g_print ("\n");
}

static void
print_own (Listing *self)
{
  g_auto (GStrv) saved = cltts_store_list_voices ();

  begin_part (self, "installed",
      *self->installed ? "Installed:\n"
                       : "Installed: none. `cltts pull` gets the default voice.\n");
  for (guint i = 0; self->installed[i]; i++)
    print_installed (self, self->installed[i]);

  begin_part (self, "saved", *saved ? "\nSaved voices:\n" : "");
  for (guint i = 0; saved[i]; i++)
    print_line (self, saved[i], "summary", "for any VoxCPM model");
}

gboolean
cltts_command_voices (GStrv *argv, GError **error)
{
  g_auto (GStrv) installed = cltts_store_list_models ();
  g_autoptr (JsonNode) json = cltts_json_new_object (NULL, NULL);
  g_autofree gchar *text = NULL;
  g_autofree gchar *filter = NULL;
  gboolean only_installed = FALSE, is_json = FALSE;
  Listing self = { .installed = installed };
  const GOptionEntry entries[] = {
    { "installed", 'i', 0, G_OPTION_ARG_NONE, &only_installed,
        "Only those; it then needs no network", NULL },
    { "speakers", 's', 0, G_OPTION_ARG_NONE, &self.shows_speakers,
        "List the speakers of each installed model", NULL },
    { "json", 0, 0, G_OPTION_ARG_NONE, &is_json, "List them for a program to read", NULL },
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

  self.json = is_json ? json : NULL;
  if (!only_installed)
    print_downloadable (&self);
  print_own (&self);
  /* JSON is UTF-8 in every locale. */
  if (is_json)
    (void) puts (text = json_to_string (json, TRUE));
  return TRUE;
}
