/* Opens Kokoro's stages to the parity tests.
 *
 *   kokoro-probe ids MODEL VOICE [LANGUAGE]   prints the ids of each line of stdin
 *   kokoro-probe stages MODEL FOLDER          runs each stage on the files in FOLDER
 *
 * A file holds floats, position after position. Those named "given-..." are read, and each
 * stage's result is written under its own name. */
#include <stdio.h>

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
  const gchar *folder;
  ClttsPlan *plan;
  ClttsRow row;
  GPtrArray *inputs;  /* GBytes */
  GPtrArray *outputs; /* names */
} Stages;

static GBytes *
read_given (const gchar *folder, const gchar *name)
{
  g_autofree gchar *path = g_strdup_printf ("%s/given-%s", folder, name);
  gchar *data;
  gsize size;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  return g_bytes_new_take (data, size);
}

/* A frame is one of the floats in the file @name. */
static Stages
begin (ClttsWeights *weights, const gchar *folder, const gchar *name)
{
  g_autoptr (GBytes) values = read_given (folder, name);
  guint frames = g_bytes_get_size (values) / sizeof (gfloat);

  return (Stages){
    .folder = folder,
    .plan = cltts_plan_new (weights, &(ClttsPlanParams){ .rows = 1, .frames = frames }),
    .row = { .end = (gint) frames, .length = (gint) frames },
    .inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref),
    .outputs = g_ptr_array_new (),
  };
}

/* The positions of the file @name are shared out among the frames, and the rest are fixed. */
static ClttsTensor *
input (Stages *self, const gchar *name, guint channels)
{
  GBytes *values = read_given (self->folder, name);
  gint positions = (gint) (g_bytes_get_size (values) / sizeof (gfloat) / channels);
  ClttsTensor *tensor =
      cltts_plan_alias (self->plan, cltts_plan_input (self->plan, channels, positions));

  g_ptr_array_add (self->inputs, values);
  tensor->view.rate = positions / self->row.length;
  tensor->view.fixed = positions % self->row.length;
  return tensor;
}

static ClttsTensor *
output (Stages *self, const gchar *name, ClttsTensor *tensor)
{
  g_ptr_array_add (self->outputs, (gpointer) name);
  cltts_plan_output (self->plan, tensor);
  return tensor;
}

static void
run_on_worker (gpointer data, gpointer error)
{
  Stages *self = data;

  cltts_plan_run (self->plan, &self->row, 1, error);
}

static void
finish (Stages *self)
{
  g_autoptr (GError) error = NULL;

  if (cltts_plan_finish (self->plan, &error))
    cltts_plan_warm (&self->plan, 1, &error);
  g_assert_no_error (error);
  for (guint i = 0; i < self->inputs->len; i++)
    memcpy (cltts_plan_input_data (self->plan, i, 0),
        g_bytes_get_data (self->inputs->pdata[i], NULL), g_bytes_get_size (self->inputs->pdata[i]));
  cltts_worker_call (cltts_plan_device (self->plan)->worker, run_on_worker, self, &error);
  g_assert_no_error (error);

  for (guint i = 0; i < self->outputs->len; i++) {
    g_autofree gchar *path = g_build_filename (self->folder, self->outputs->pdata[i], NULL);
    const ClttsView *view = cltts_plan_output_view (self->plan, i);

    g_assert_true (g_file_set_contents (path,
        (const gchar *) cltts_plan_output_data (self->plan, i, 0),
        (gssize) (sizeof (gfloat) * cltts_view_count (view, &self->row) * view->channels), NULL));
  }
  cltts_plan_free (self->plan);
  g_ptr_array_unref (self->inputs);
  g_ptr_array_unref (self->outputs);
}

static void
run_text_stages (const ClttsKokoroNetwork *network, ClttsWeights *weights, const gchar *folder)
{
  Stages stages = begin (weights, folder, "ids");
  ClttsTensor *ids = input (&stages, "ids", 1), *positions = input (&stages, "positions", 1);
  ClttsTensor *style = input (&stages, "prosody-style", network->sizes.style_width);
  ClttsKokoroFeatures features = cltts_kokoro_encode (stages.plan, network, ids, positions, style);

  /* The next plan is given these files. */
  output (&stages, "given-prosody", features.prosody);
  output (&stages, "given-text", features.text);
  output (&stages, "logits",
      cltts_kokoro_predict_durations (stages.plan, network, features.prosody, style));
  finish (&stages);
}

/* Gives each frame the features of its id. */
static ClttsTensor *
repeat (
    Stages *stages, ClttsWeights *weights, const gchar *name, guint width, ClttsTensor *id_of_frame)
{
  g_autoptr (GBytes) values = read_given (stages->folder, name);
  guint n_ids = g_bytes_get_size (values) / sizeof (gfloat) / width;
  ClttsBuffer *table = cltts_weights_upload_array (
      weights, cltts_array (g_bytes_get_data (values, NULL), n_ids, width, 1), 1);

  return cltts_gather (
      stages->plan, cltts_plan_constant (stages->plan, table, n_ids, width), id_of_frame, NULL);
}

static void
run_audio_stages (const ClttsKokoroNetwork *network, ClttsWeights *weights, const gchar *folder,
    guint spectrum_width)
{
  const ClttsKokoroGenerator *generator = &network->generator;
  Stages stages = begin (weights, folder, "id-of-frame");
  ClttsPlan *plan = stages.plan;
  ClttsTensor *id_of_frame = input (&stages, "id-of-frame", 1);
  ClttsTensor *prosody = repeat (&stages, weights, "prosody", network->prosody_width, id_of_frame);
  ClttsTensor *text = repeat (&stages, weights, "text", network->text_width, id_of_frame);
  ClttsTensor *sound_style = input (&stages, "sound-style", network->sizes.style_width);
  ClttsKokoroContours contours = cltts_kokoro_predict_contours (
      plan, network, prosody, input (&stages, "prosody-style", network->sizes.style_width));
  ClttsTensor *decoded = cltts_kokoro_decode (plan, network, text, contours, sound_style);

  output (&stages, "pitch", contours.pitch);
  output (&stages, "energy", contours.energy);
  output (&stages, "decoded", decoded);
  output (&stages, "source",
      cltts_harmonic_source (
          plan, input (&stages, "pitch", 1), generator->source, CLTTS_KOKORO_NOISE));
  output (&stages, "spectrum", cltts_stft (plan, input (&stages, "source", 1), generator->stft));
  output (&stages, "waveform",
      cltts_kokoro_generate (
          plan, network, decoded, input (&stages, "spectrum", spectrum_width), sound_style));
  finish (&stages);
}

static void
run_stages (const ClttsKokoro *model, const gchar *folder, GError **error)
{
  g_autoptr (GBytes) spectrum_width = read_given (folder, "spectrum-width");
  g_autoptr (ClttsDevice) device = cltts_device_get ("auto", error);
  const ClttsKokoroNetwork *network;
  ClttsWeights *weights;

  if (!device)
    return;
  weights = cltts_weights_new (device, NULL);
  network = cltts_kokoro_network_load (model->graph_path, &model->sizes, weights, error);
  if (network) {
    run_text_stages (network, weights, folder);
    run_audio_stages (network, weights, folder,
        (guint) * (const gfloat *) g_bytes_get_data (spectrum_width, NULL));
  }
  cltts_weights_free (weights);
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
    run_stages ((const ClttsKokoro *) model, argv[3], &error);
  g_assert_no_error (error);
  return 0;
}
