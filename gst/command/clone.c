/* `cltts clone` */
#include <gst/gst.h>

#include "gst/command/commands.h"
#include "gst/lib/elements/common/gstclttsclip.h"
#include "gst/lib/jobs/outputs.h"
#include "opencl/base/macros.h"
#include "opencl/check/checks.h"
#include "src/models/voice-file.h"
#include "src/voices/store.h"

static gboolean
save (ClttsVoiceFile *voice, const gchar *clip, const gchar *path, GError **error)
{
  g_autoptr (ClttsDevice) device = gst_init_check (NULL, NULL, error)
      ? cltts_checks_find_device ("auto", "fold", NULL, error)
      : NULL;
  g_autofree gchar *folder = g_path_get_dirname (path);

  voice->samples = device ? gst_cltts_clip_decode (clip, &voice->rate, NULL, NULL, error) : NULL;
  if (!voice->samples || !cltts_clip_check (device, voice->samples, clip, error))
    return FALSE;
  g_mkdir_with_parents (folder, 0777);
  return cltts_voice_file_save (voice, path, error);
}

gboolean
cltts_command_clone (GStrv *argv, GError **error)
{
  g_auto (ClttsVoiceFile) voice = { 0 };
  g_autofree gchar *mode = NULL;
  g_autofree gchar *path = NULL;
  g_autoptr (ClttsOutputs) outputs = cltts_outputs_new ();
  gboolean force = FALSE;
  const GOptionEntry entries[] = {
    { "text", 't', 0, G_OPTION_ARG_STRING, &voice.transcript,
        "The clip's transcript; needed before VoxCPM2", "TEXT" },
    { "style", 's', 0, G_OPTION_ARG_STRING, &voice.style, "A style for VoxCPM2 to speak in",
        "STYLE" },
    { "mode", 'm', 0, G_OPTION_ARG_STRING, &mode, "auto, reference, continuation or both", "MODE" },
    { "force", 'f', 0, G_OPTION_ARG_NONE, &force, "Replace a voice of that name", NULL },
    { NULL },
  };

  if (!cltts_command_parse (argv, "CLIP NAME", 2,
          "Saves a clip of speech as a voice that any VoxCPM model takes as its \"voice-id\".\n"
          "A NAME with a slash, or that ends in " CLTTS_VOICE_SUFFIX
          ", is a file; any other goes to the store.\n\n"
          "  cltts clone narrator.flac narrator --text \"What the clip says.\"",
          entries, error))
    return FALSE;
  if (g_strv_length (*argv) != 3 || !*(*argv)[2])
    return cltts_command_misuse ("A clip and a name are needed", error);
  if (mode && !cltts_clone_mode_parse (mode, &voice.clone_mode))
    return cltts_command_misuse ("--mode is one of auto, reference, continuation and both", error);
  if (voice.clone_mode & CLTTS_CLONE_CONTINUATION && !voice.transcript)
    return cltts_command_misuse ("This --mode needs --text", error);

  path = cltts_store_get_voice_path ((*argv)[2]);
  cltts_outputs_protect (outputs, (*argv)[1]);
  if (!cltts_outputs_check (outputs, path, error))
    return FALSE;
  if (!force && g_file_test (path, G_FILE_TEST_EXISTS))
    return cltts_fail_in_domain (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
        "%s exists. Choose another name, or replace it with --force.", path);
  if (!save (&voice, (*argv)[1], path, error))
    return FALSE;
  g_print ("Saved %s\n", path);
  return TRUE;
}
