/* Speaks argv[2] with the model argv[1], and writes the samples to standard output. */
#include <gst/cltts/cltts.h>
#include <stdio.h>

GST_PLUGIN_STATIC_DECLARE (cltts);

int
main (int argc, char **argv)
{
  g_autoptr (GstClttsSettings) settings = NULL;
  g_autoptr (GstClttsSession) session = NULL;
  g_autoptr (GError) error = NULL;
  GstSample *sample;

  gst_init (&argc, &argv);
#ifdef HAS_STATIC_PLUGIN
  GST_PLUGIN_STATIC_REGISTER (cltts);
  g_assert_nonnull (gst_element_factory_make ("clttssrc", NULL));
#endif
  settings = g_object_new (GST_TYPE_CLTTS_SETTINGS, "model", argv[1], "loudness", 0.0, NULL);
  g_assert_false (gst_cltts_settings_parse (settings, "speed", "9", &error));
  g_assert_cmpstr (gst_cltts_error_get_setting (error), ==, "speed");
  g_clear_error (&error);

  session = gst_cltts_session_new (settings, NULL, &error);
  g_assert_no_error (error);
  gst_cltts_session_push_text (session, argv[2]);
  gst_cltts_session_end_text (session);
  while ((sample = gst_cltts_session_pull_audio (session, GST_CLOCK_TIME_NONE, &error))) {
    GstMapInfo map;

    gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ);
    g_assert_cmpuint (fwrite (map.data, 1, map.size, stdout), ==, map.size);
    gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
    gst_sample_unref (sample);
  }
  g_assert_no_error (error);
  return 0;
}
