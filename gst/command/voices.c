/* `cltts voices` */
#include <stdio.h>

#include "gst/command/commands.h"
#include "gst/lib/modules/hub/hub.h"
#include "src/voices/store.h"

typedef struct {
  gchar *filter;
  GStrv installed;
  gboolean shows_speakers;
  JsonBuilder *json; /* NULL for a listing that people read */
} Listing;

static gboolean
matches (const Listing *self, const gchar *name, const gchar *details)
{
  g_autofree gchar *line = g_strjoin (" ", name, details, NULL);
  g_autofree gchar *small = g_ascii_strdown (line, -1);

  return strstr (g_strdelimit (small, "_", '-'), self->filter) != NULL;
}

static void
add_string (const Listing *self, const gchar *member, const gchar *value)
{
  g_autofree gchar *valid = g_utf8_make_valid (value, -1);

  if (member)
    json_builder_set_member_name (self->json, member);
  json_builder_add_string_value (self->json, valid);
}

/* @values: (nullable) */
static void
add_strings (const Listing *self, const gchar *member, GStrv values)
{
  json_builder_begin_array (json_builder_set_member_name (self->json, member));
  for (; values && *values; values++)
    add_string (self, NULL, *values);
  json_builder_end_array (self->json);
}

/* Opens the object of a model or a voice. @languages: with spaces between */
static void
begin_entry (const Listing *self, const gchar *name, const gchar *languages)
{
  g_auto (GStrv) codes = g_strsplit (languages, " ", -1);

  json_builder_begin_object (self->json);
  add_string (self, "name", name);
  add_strings (self, "languages", codes);
}

/* @member: what @details are called in JSON */
static gboolean
print_line (const Listing *self, const gchar *name, const gchar *member, const gchar *details)
{
  if (!matches (self, name, details))
    return FALSE;
  if (!self->json) {
    g_print ("  %-36s %s\n", name, details);
    return TRUE;
  }
  json_builder_begin_object (self->json);
  add_string (self, "name", name);
  add_string (self, member, details);
  json_builder_end_object (self->json);
  return TRUE;
}

/* A model is listed if it matches, or any of its voices does. @details: as they are shown to people
 */
static void
add_model (const Listing *self, const gchar *name, const ClttsModel *model, const gchar *details)
{
  g_autoptr (GArray) voices = cltts_model_list_voices (model);
  gboolean clones = (model->capabilities & CLTTS_MODEL_CLONES) != 0,
           is_match = matches (self, name, details);

  for (guint i = voices->len; i-- > 0;) {
    const ClttsVoiceInfo *voice = &g_array_index (voices, ClttsVoiceInfo, i);

    if (clones || !(matches (self, name, "") || matches (self, voice->name, voice->languages)))
      g_array_remove_index (voices, i);
  }
  if (!is_match && voices->len == 0)
    return;

  begin_entry (self, name, model->languages);
  add_string (self, "family", model->family->name);
  json_builder_add_int_value (
      json_builder_set_member_name (self->json, "sample_rate"), model->sample_rate);
  json_builder_add_boolean_value (json_builder_set_member_name (self->json, "default"),
      g_str_equal (name, CLTTS_DEFAULT_MODEL));
  json_builder_add_boolean_value (json_builder_set_member_name (self->json, "clones"), clones);
  add_strings (self, "speakers", model->speakers);
  json_builder_begin_array (json_builder_set_member_name (self->json, "voices"));
  for (guint i = 0; i < voices->len; i++) {
    begin_entry (self, g_array_index (voices, ClttsVoiceInfo, i).name,
        g_array_index (voices, ClttsVoiceInfo, i).languages);
    json_builder_end_object (self->json);
  }
  json_builder_end_object (json_builder_end_array (self->json));
}

static void
begin_part (const Listing *self, const gchar *member, const gchar *heading)
{
  if (self->json)
    json_builder_begin_array (json_builder_set_member_name (self->json, member));
  else
    g_print ("%s", heading);
}

static void
end_part (const Listing *self)
{
  if (self->json)
    json_builder_end_array (self->json);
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
      g_str_equal (name, CLTTS_DEFAULT_MODEL) ? " (default)" : "");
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
print_downloadable (const Listing *self)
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
  end_part (self);
  if (!self->json)
    g_print ("\n");
}

static void
print_own (const Listing *self)
{
  g_auto (GStrv) saved = cltts_store_list_voices ();

  begin_part (self, "installed",
      *self->installed ? "Installed:\n"
                       : "Installed: none. `cltts pull` gets the default voice.\n");
  for (guint i = 0; self->installed[i]; i++)
    print_installed (self, self->installed[i]);
  end_part (self);

  begin_part (self, "saved", *saved ? "\nSaved voices:\n" : "");
  for (guint i = 0; saved[i]; i++)
    print_line (self, saved[i], "summary", "for any VoxCPM model");
  end_part (self);
}

static void
print_json (JsonBuilder *json)
{
  g_autoptr (JsonNode) root = json_builder_get_root (json_builder_end_object (json));
  g_autofree gchar *text = json_to_string (root, TRUE);

  /* JSON is UTF-8 in every locale. */
  (void) puts (text);
}

gboolean
cltts_command_voices (GStrv *argv, GError **error)
{
  g_auto (GStrv) installed = cltts_store_list_models ();
  g_autoptr (JsonBuilder) json = json_builder_new ();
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

  self.json = is_json ? json_builder_begin_object (json) : NULL;
  if (!only_installed)
    print_downloadable (&self);
  print_own (&self);
  if (is_json)
    print_json (json);
  return TRUE;
}
