/* Opens Kokoro's stages to the parity tests, and to the script that fits its statistics.
 *
 *   kokoro-probe ids MODEL VOICE [LANGUAGE]       prints the ids of each line of stdin
 *   kokoro-probe stages MODEL FOLDER [integers]   runs the stage that each line of stdin names
 *
 * Such a line is "STAGE FRAMES [TEMPERATURE]", and its answer is a line with the names of the
 * stage's results. Inputs and results are files in FOLDER, which hold floats, position after
 * position. The products are in floats too, unless "integers" is given. */
#include <glib/gstdio.h>
#include <stdio.h>

#include "opencl/ops/dot.h"
#include "opencl/plan/launch.h"
#include "src/models/kokoro/kokoro-private.h"

static void
print_ids (ClttsModel *model, gchar **names, GError **error)
{
  const ClttsSettings settings = {
    .voice = names[0], .language = names[1], .speed = 1, .normalize = TRUE
  };
  g_autoptr (ClttsVoice) voice =
      cltts_model_open_voice (model, &(ClttsVoiceQuery){ .settings = &settings }, error);
  gchar line[4096];

  while (!*error && fgets (line, sizeof (line), stdin)) {
    g_autoptr (ClttsText) text = cltts_text_from_utf8 (g_strchomp (line));
    ClttsKokoroInput *input =
        (ClttsKokoroInput *) model->family->prepare (model, text, NULL, &settings, voice, error);

    for (guint i = 0; input && i < input->ids->len; i++)
      g_print ("%u ", g_array_index (input->ids, guint, i));
    g_print ("\n");
    if (input)
      input->parent.free (&input->parent);
  }
}

/* One plan, with the files that it reads and writes. */
typedef struct {
  const ClttsKokoroNetwork *network;
  const gchar *folder;
  ClttsPlan *plan;
  ClttsRow row;
  GPtrArray *inputs;  /* GBytes */
  GPtrArray *outputs; /* names */
} Stage;

static GBytes *
read_file (const Stage *self, const gchar *name)
{
  g_autofree gchar *path = g_build_filename (self->folder, name, NULL);
  gchar *data;
  gsize size;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  return g_bytes_new_take (data, size);
}

static void
write_file (const Stage *self, const gchar *name, const gfloat *values, gsize count)
{
  g_autofree gchar *path = g_build_filename (self->folder, name, NULL);

  /* Replacing a file would wait for the disk. */
  g_unlink (path);
  g_assert_true (
      g_file_set_contents (path, (const gchar *) values, (gssize) (count * sizeof (gfloat)), NULL));
  g_print ("%s ", name);
}

/* The positions of the file @name are shared out among the frames, and the rest are fixed. */
static ClttsTensor *
input (Stage *self, const gchar *name, guint channels)
{
  GBytes *values = read_file (self, name);
  gint positions = (gint) (g_bytes_get_size (values) / sizeof (gfloat) / channels);
  ClttsTensor *tensor =
      cltts_plan_alias (self->plan, cltts_plan_input (self->plan, channels, positions));

  g_ptr_array_add (self->inputs, values);
  tensor->view.rate = positions / self->row.length;
  tensor->view.fixed = positions % self->row.length;
  return tensor;
}

static void
output (Stage *self, const gchar *name, ClttsTensor *tensor)
{
  g_ptr_array_add (self->outputs, (gpointer) name);
  cltts_plan_output (self->plan, tensor);
}

/* Here a frame is a symbol. */
static void
record_text (Stage *self)
{
  ClttsTensor *ids = input (self, "ids", 1), *positions = input (self, "positions", 1);
  ClttsTensor *style = input (self, "prosody_style", self->network->sizes.style_width);
  ClttsKokoroFeatures features =
      cltts_kokoro_encode (self->plan, self->network, ids, positions, style);

  output (self, "prosody", features.prosody);
  output (self, "text", features.text);
  output (self, "logits",
      cltts_kokoro_predict_durations (self->plan, self->network, features.prosody, style));
}

static void
record_decoder (Stage *self)
{
  const ClttsKokoroNetwork *network = self->network;
  ClttsTensor *prosody = input (self, "prosody", network->prosody_width);
  ClttsTensor *text = input (self, "text", network->text_width);
  ClttsTensor *sound_style = input (self, "sound_style", network->sizes.style_width);
  ClttsKokoroContours contours = cltts_kokoro_predict_contours (
      self->plan, network, prosody, input (self, "prosody_style", network->sizes.style_width));

  output (self, "pitch", contours.pitch);
  output (self, "energy", contours.energy);
  output (self, "decoded", cltts_kokoro_decode (self->plan, network, text, contours, sound_style));
  output (self, "affines", cltts_conv (self->plan, sound_style, network->generator.affines, NULL));
}

static void
record_source (Stage *self)
{
  output (self, "source",
      cltts_harmonic_source (self->plan, input (self, "pitch", 1), self->network->generator.source,
          CLTTS_KOKORO_NOISE));
}

static void
record_spectrum (Stage *self)
{
  output (self, "spectrum",
      cltts_stft (self->plan, input (self, "source", 1), self->network->generator.stft));
}

static void
record_generator (Stage *self)
{
  const ClttsKokoroGenerator *generator = &self->network->generator;
  g_autofree ClttsTensor **used = g_new0 (ClttsTensor *, generator->n_norms);
  ClttsTensor *decoded = input (self, "decoded", generator->input_width);
  ClttsTensor *spectrum = input (self, "spectrum", generator->spectrum_width);
  ClttsKokoroNorms norms = { .affines = input (self, "affines", generator->norms_width),
    .used = used };

  output (
      self, "waveform", cltts_kokoro_generate (self->plan, generator, decoded, spectrum, &norms));
  output (self, "norms", cltts_concatenate (self->plan, used, generator->n_norms));
}

static void
run_on_worker (gpointer data, gpointer error)
{
  Stage *self = data;

  cltts_plan_run (self->plan, &self->row, 1, error);
}

static void
run_whole (Stage *self, ClttsWeights *weights, void (*record) (Stage *self))
{
  g_autoptr (ClttsPlan) plan =
      cltts_plan_new (weights, &(ClttsPlanParams){ .rows = 1, .frames = self->row.length });
  g_autoptr (GError) error = NULL;

  self->plan = plan;
  record (self);
  if (cltts_plan_finish (plan, &error))
    cltts_plan_warm (&plan, 1, &error);
  g_assert_no_error (error);
  for (guint i = 0; i < self->inputs->len; i++)
    memcpy (cltts_plan_input_data (plan, i, 0), g_bytes_get_data (self->inputs->pdata[i], NULL),
        g_bytes_get_size (self->inputs->pdata[i]));
  cltts_worker_call (weights->device->worker, run_on_worker, self, &error);
  g_assert_no_error (error);

  for (guint i = 0; i < self->outputs->len; i++) {
    const ClttsView *view = cltts_plan_output_view (plan, i);

    write_file (self, self->outputs->pdata[i], cltts_plan_output_data (plan, i, 0),
        (gsize) cltts_view_count (view, &self->row) * view->channels);
  }
}

/* Runs on the worker. */
static void
stream (gpointer data, gpointer error)
{
  Stage *self = data;
  g_autoptr (GBytes) decoded = read_file (self, "decoded");
  g_autoptr (GBytes) spectrum = read_file (self, "spectrum");
  g_autoptr (GBytes) norms = read_file (self, "norms");
  g_autoptr (GBytes) wanted = read_file (self, "wanted");
  const gfloat *ends = g_bytes_get_data (wanted, NULL);
  const ClttsKokoroDecoded sentence = { .n_frames = self->row.length,
    .decoded = (gfloat *) g_bytes_get_data (decoded, NULL),
    .spectrum = (gfloat *) g_bytes_get_data (spectrum, NULL),
    .norms = (gfloat *) g_bytes_get_data (norms, NULL) };
  g_autoptr (ClttsKokoroChunks) chunks = cltts_kokoro_chunks_new (
      self->plan, &sentence, (ClttsKokoroSamples){ (guint64) ends[0], (guint64) ends[1] }, error);
  g_autoptr (GByteArray) samples = g_byte_array_new ();

  while (chunks && cltts_kokoro_chunks_count_next (chunks) > 0) {
    ClttsRow row = cltts_kokoro_chunks_write (chunks, 0);
    g_autoptr (GBytes) audio = NULL;

    if (!cltts_plan_run (self->plan, &row, 1, error))
      return;
    audio = cltts_kokoro_chunks_read (chunks, 0);
    g_byte_array_append (samples, g_bytes_get_data (audio, NULL), g_bytes_get_size (audio));
  }
  write_file (self, "waveform", (const gfloat *) samples->data, samples->len / sizeof (gfloat));
}

/* Streams the samples from "wanted"[0] up to "wanted"[1], with the given "norms". */
static void
run_in_chunks (Stage *self, ClttsWeights *weights)
{
  g_autoptr (ClttsPlan) plan = cltts_plan_new (
      weights, &(ClttsPlanParams){ .rows = 1, .frames = CLTTS_KOKORO_CHUNK_FRAMES, .slots = 1 });
  g_autoptr (GError) error = NULL;

  self->plan = plan;
  cltts_kokoro_record_generator (plan, self->network);
  if (cltts_plan_finish (plan, &error) && cltts_plan_warm (&plan, 1, &error))
    cltts_worker_call (weights->device->worker, stream, self, &error);
  g_assert_no_error (error);
}

/* Gives what a table of statistics is fitted on. */
static void
describe (Stage *self)
{
  const ClttsKokoroGenerator *generator = &self->network->generator;
  g_autoptr (GBytes) decoded = read_file (self, "decoded");
  g_autoptr (GBytes) pitch = read_file (self, "pitch");
  g_autoptr (GBytes) style = read_file (self, "sound_style");
  g_autoptr (GBytes) affines = read_file (self, "affines");
  const ClttsKokoroDecoded sentence = { .n_frames = self->row.length,
    .decoded = (gfloat *) g_bytes_get_data (decoded, NULL) };
  g_autoptr (GArray) features = cltts_kokoro_find_features (
      self->network, &sentence, g_bytes_get_data (pitch, NULL), g_bytes_get_data (style, NULL));
  g_autofree gfloat *baseline =
      cltts_kokoro_find_baseline (generator, g_bytes_get_data (affines, NULL));
  g_autofree gfloat *channels = g_new (gfloat, generator->n_norms);
  gfloat fingerprint[sizeof (self->network->fingerprint) - 1];

  for (guint i = 0; i < generator->n_norms; i++)
    channels[i] = (gfloat) generator->norms[i].channels;
  for (guint i = 0; i < G_N_ELEMENTS (fingerprint); i++)
    fingerprint[i] = self->network->fingerprint[i];
  write_file (self, "features", (const gfloat *) features->data, features->len);
  write_file (self, "baseline", baseline, generator->norms_width);
  write_file (self, "channels", channels, generator->n_norms);
  write_file (self, "fingerprint", fingerprint, G_N_ELEMENTS (fingerprint));
}

static void
run_stage (const ClttsKokoroNetwork *network, ClttsWeights *weights, const gchar *folder,
    const gchar *line)
{
  static const struct {
    const gchar *name;
    void (*record) (Stage *self);
  } stages[] = {
    { "text", record_text },
    { "decoder", record_decoder },
    { "source", record_source },
    { "spectrum", record_spectrum },
    { "generator", record_generator },
  };
  g_auto (GStrv) words = g_strsplit (line, " ", 3);
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_autoptr (GPtrArray) outputs = g_ptr_array_new ();
  Stage self = { .network = network, .folder = folder, .inputs = inputs, .outputs = outputs };

  self.row.end = self.row.length = (gint) g_ascii_strtoll (words[1], NULL, 10);
  self.row.value[CLTTS_KOKORO_NOISE] = words[2] ? (gfloat) g_ascii_strtod (words[2], NULL) : 0;
  for (guint i = 0; i < G_N_ELEMENTS (stages); i++) {
    if (g_str_equal (words[0], stages[i].name))
      run_whole (&self, weights, stages[i].record);
  }
  if (g_str_equal (words[0], "chunks"))
    run_in_chunks (&self, weights);
  if (g_str_equal (words[0], "description"))
    describe (&self);
  g_print ("\n");
}

static void
run_stages (const ClttsKokoro *model, gchar **arguments, GError **error)
{
  g_autoptr (ClttsDevice) device = cltts_device_get ("auto", error);
  g_autoptr (ClttsWeights) weights = device ? cltts_weights_new (device, NULL) : NULL;
  const ClttsKokoroNetwork *network;
  gchar line[64];

  if (!weights)
    return;
  if (g_strcmp0 (arguments[1], "integers") == 0)
    cltts_dot_allow (weights);
  network = cltts_kokoro_network_load (model->graph_path, &model->sizes, weights, error);
  while (network && fgets (line, sizeof (line), stdin))
    run_stage (network, weights, arguments[0], line);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsModel) model = NULL;

  g_assert_cmpint (argc, >=, 4);
  model = cltts_model_open (
      &(ClttsModelSpec){ .family = &cltts_kokoro_family, .path = argv[2] }, &error);
  if (model && g_str_equal (argv[1], "ids"))
    print_ids (model, argv + 3, &error);
  else if (model)
    run_stages ((const ClttsKokoro *) model, argv + 3, &error);
  g_assert_no_error (error);
  return 0;
}
