#include "gst/speechd/voice-list.h"

#include "opencl/base/regex.h"
#include "src/text/core/language-code.h"

static void
add_entries (ClttsVoiceList *self, const ClttsCatalogueVoice *voice)
{
  for (GStrv language = voice->languages; *language; language++) {
    g_autofree gchar *name =
        g_strjoin ("@", voice->name, voice->languages[1] ? *language : NULL, NULL);
    g_autofree gchar *joined =
        g_utf8_validate (name, -1, NULL) ? cltts_regex_replace ("\\s", name, "_") : NULL;
    const ClttsDesktopVoice entry = { g_intern_string (joined), voice, *language };

    if (joined)
      g_ptr_array_add (self->entries, g_memdup2 (&entry, sizeof entry));
  }
}

/* Moves @wanted (nullable) behind the preferred entries, with its voice's other languages unless
 * @name has chosen one. */
static void
prefer (ClttsVoiceList *self, const ClttsDesktopVoice *wanted, const gchar *name)
{
  for (guint i = self->n_preferred; wanted && i < self->entries->len; i++) {
    const ClttsDesktopVoice *entry = self->entries->pdata[i];

    if (strchr (name, '@') ? entry == wanted : entry->voice == wanted->voice)
      g_ptr_array_insert (
          self->entries, (gint) self->n_preferred++, g_ptr_array_steal_index (self->entries, i));
  }
}

ClttsVoiceList *
cltts_voice_list_new (GStrv preferred)
{
  ClttsVoiceList *self = g_new0 (ClttsVoiceList, 1);

  self->catalogue = cltts_catalogue_new_installed ();
  self->voices = cltts_catalogue_list_voices (self->catalogue, NULL);
  self->entries = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < self->voices->len; i++)
    add_entries (self, self->voices->pdata[i]);
  for (GStrv name = preferred; *name; name++)
    prefer (self, cltts_voice_list_find (self, *name), *name);
  return self;
}

void
cltts_voice_list_free (ClttsVoiceList *self)
{
  g_ptr_array_unref (self->entries);
  g_ptr_array_unref (self->voices);
  cltts_catalogue_free (self->catalogue);
  g_free (self);
}

gboolean
cltts_desktop_voice_speaks (const ClttsDesktopVoice *self, const gchar *language)
{
  return strpbrk (language, "-_") ? cltts_language_code_equals (self->language, language)
                                  : cltts_language_code_is_same (self->language, language);
}

const ClttsDesktopVoice *
cltts_voice_list_find (const ClttsVoiceList *self, const gchar *name)
{
  g_auto (ClttsNamedVoice) found = { 0 };

  /* The dispatcher passes a client's choice on in small letters. */
  for (guint i = 0; i < self->entries->len; i++) {
    const ClttsDesktopVoice *entry = self->entries->pdata[i];

    if (g_ascii_strcasecmp (entry->name, name) == 0 ||
        g_ascii_strcasecmp (entry->voice->name, name) == 0)
      return entry;
  }
  if (!cltts_catalogue_resolve (self->catalogue, CLTTS_DEFAULT_MODEL, name, &found))
    return NULL;
  for (guint i = 0; i < self->entries->len; i++) {
    const ClttsDesktopVoice *entry = self->entries->pdata[i];

    if (g_str_equal (entry->voice->model->source, found.model) &&
        g_strcmp0 (entry->voice->id, found.voice) == 0)
      return entry;
  }
  return NULL;
}

const ClttsDesktopVoice *
cltts_voice_list_choose (const ClttsVoiceList *self, const gchar *language, const gchar *type)
{
  g_autofree const gchar **offered = g_new (const gchar *, self->entries->len);
  /* A client that has made no choice sends male1, which therefore means the best voice. */
  gboolean has_type = type && *type && !g_str_equal (type, "male1");
  gchar gender = has_type && strstr (type, "female") ? 'f' : 'm';
  gint wanted = has_type ? MAX (g_ascii_digit_value (type[strlen (type) - 1]), 1) : 0;
  const ClttsDesktopVoice *chosen;
  gint best;

  for (guint i = 0; i < self->entries->len; i++)
    offered[i] = ((ClttsDesktopVoice *) self->entries->pdata[i])->language;
  /* A voice that the user prefers need not be of the client's region. */
  best = cltts_language_code_match (language, offered, self->n_preferred);
  if (best < 0)
    best = cltts_language_code_match (language, offered, self->entries->len);
  if (best < 0)
    return NULL;

  chosen = self->entries->pdata[best];
  if (strpbrk (language, "-_"))
    language = chosen->language;
  for (guint i = 0; i < self->entries->len && wanted > 0; i++) {
    const ClttsDesktopVoice *entry = self->entries->pdata[i];

    if (entry->voice->gender == gender && cltts_desktop_voice_speaks (entry, language)) {
      chosen = entry;
      wanted--;
    }
  }
  return chosen;
}
