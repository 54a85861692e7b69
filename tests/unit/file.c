/* A model's file that changes while it is read. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "src/error.h"
#include "src/formats/onnx.h"

/* Returns: (transfer full): the path of a copy of a model that is several blocks long */
static gchar *
copy_model (GBytes **contents)
{
  const gchar *source = g_test_get_filename (G_TEST_DIST, "data/kokoro/onnx/model.onnx", NULL);
  g_autoptr (GMappedFile) file = g_mapped_file_new (source, FALSE, NULL);
  gchar *path;

  close (g_file_open_tmp (NULL, &path, NULL));
  *contents = g_mapped_file_get_bytes (file);
  g_assert_true (g_file_set_contents (
      path, g_bytes_get_data (*contents, NULL), (gssize) g_bytes_get_size (*contents), NULL));
  return path;
}

static void
test_dropped_bytes_come_back (void)
{
  g_autoptr (GBytes) contents = NULL;
  g_autofree gchar *path = copy_model (&contents);
  g_autoptr (ClttsFile) file = cltts_file_open (path, NULL);
  gsize count = file->size / sizeof (gfloat);
  ClttsArray all = cltts_array_reverse (cltts_array (file->data, count, 1, 1), 0);

  for (guint i = 0; i < 2; i++) {
    cltts_file_fetch_array (file, all);
    g_assert_cmpmem (file->data, count * sizeof (gfloat), g_bytes_get_data (contents, NULL),
        count * sizeof (gfloat));
    cltts_file_drop_array (file, all);
  }
  g_assert_true (cltts_file_check (file, NULL));
  g_unlink (path);
}

/* With a mapped file, reading the tensor would raise SIGBUS. */
static void
test_file_is_cut_short (void)
{
  g_autoptr (GBytes) contents = NULL;
  g_autofree gchar *path = copy_model (&contents);
  g_autoptr (ClttsFile) file = cltts_file_open (path, NULL);
  g_autoptr (ClttsOnnx) onnx = cltts_onnx_new (file, NULL);
  g_autoptr (GError) error = NULL;
  ClttsArray array;

  g_assert_cmpint (truncate (path, 0), ==, 0);
  array = cltts_onnx_get_array (onnx, "decoder.decoder.decode.0.conv1.bias");
  g_assert_cmpfloat (cltts_array_get (&array, 0, 0, 0), ==, 0);
  g_assert_false (cltts_file_check (file, &error));
  g_assert_error (error, CLTTS_ERROR, CLTTS_ERROR_FORMAT);
  g_assert_nonnull (strstr (error->message, "changed while it was being read"));
  g_unlink (path);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/file/dropped-bytes-come-back", test_dropped_bytes_come_back);
  g_test_add_func ("/file/is-cut-short", test_file_is_cut_short);
  return g_test_run ();
}
