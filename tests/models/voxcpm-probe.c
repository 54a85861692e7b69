/* Opens VoxCPM's stages to the parity tests.
 *
 *   voxcpm-probe tokens FOLDER                  prints the ids of each line of stdin
 *   voxcpm-probe stages FOLDER FILE OUT WEIGHTS runs each stage on the inputs in the
 *                                               safetensors FILE, and writes OUT/STAGE */
#include <stdio.h>

#include "opencl/base/counters.h"
#include "opencl/ops/dot.h"
#include "src/models/voxcpm/voxcpm-private.h"

#define STEPS 10
#define GUIDANCE 2

typedef struct {
  ClttsVox *vox;
  ClttsCheckpoint *inputs;
  const gchar *folder;
} Probe;

/* One run's share of an input, which is its part @index along the first axis. */
static void
fill (const Probe *p, ClttsPlan *plan, guint input, guint row, const gchar *name, guint index,
    guint count)
{
  ClttsArray part = cltts_array_slice (cltts_checkpoint_get (p->inputs, name), 0, index, count);

  g_assert_nonnull (part.data);
  cltts_array_copy (&part, 1, cltts_plan_input_data (plan, input, row));
}

static guint
length_of (const Probe *p, const gchar *name)
{
  return cltts_checkpoint_get (p->inputs, name).size[0];
}

/* Appends each output to the file of its name. */
static void
run (const Probe *p, ClttsPlan *plan, const ClttsRow *rows, guint n_rows, const gchar *const *names)
{
  g_autoptr (GError) error = NULL;

  cltts_plan_run (plan, rows, n_rows, &error);
  g_assert_no_error (error);
  for (guint output = 0; names[output]; output++) {
    const ClttsView *view = cltts_plan_output_view (plan, output);
    g_autofree gchar *path = g_build_filename (p->folder, names[output], NULL);
    FILE *file = fopen (path, "ab");

    g_assert_nonnull (file);
    for (guint i = 0; i < n_rows; i++)
      (void) fwrite (cltts_plan_output_data (plan, output, i), sizeof (gfloat) * view->channels,
          cltts_view_count (view, &rows[i]), file);
    (void) fclose (file);
  }
}

#define NAMES(...) ((const gchar *[]){ __VA_ARGS__, NULL })

static void
finish (ClttsPlan *plan, ClttsTensor *last_output)
{
  g_autoptr (GError) error = NULL;

  cltts_plan_output (plan, last_output);
  cltts_plan_finish (plan, &error);
  g_assert_no_error (error);
}

/* @chunk: frames in a run */
static void
probe_vae (const Probe *p, gboolean encode, guint chunk, const gchar *name)
{
  const gchar *input = encode ? "clip" : "latents";
  guint length = length_of (p, input);
  g_autoptr (ClttsPlan) plan =
      cltts_plan_new (p->vox->weights, &(ClttsPlanParams){ 1, MIN (chunk, length), 1 });
  ClttsTensor *x =
      cltts_plan_input (plan, encode ? p->vox->config.encoder.hop : p->vox->config.latent, 0);

  finish (plan, (encode ? cltts_vox_encode : cltts_vox_decode) (plan, p->vox->vae, x));
  for (guint start = 0, count; start < length; start += count) {
    count = MIN (chunk, length - start);
    fill (p, plan, 0, 0, input, start, count);
    run (p, plan, &(ClttsRow){ 0, (gint) start, (gint) (start + count), (gint) length }, 1,
        NAMES (name));
  }
}

static void
probe_local_encoder (const Probe *p)
{
  ClttsPlan *plan = cltts_vox_get_plan (p->vox, CLTTS_VOX_PLAN_EMBED);

  for (guint i = 0; i < length_of (p, "patches"); i++) {
    fill (p, plan, 0, 0, "patches", i, 1);
    run (p, plan, &(ClttsRow){ .end = 1, .length = 1 }, 1, NAMES ("embed"));
  }
}

/* @chunk: positions in a run */
static void
probe_lms (const Probe *p, guint chunk, const gchar *const *names)
{
  ClttsArray is_patch = cltts_checkpoint_get (p->inputs, "is_patch");
  guint length = is_patch.size[0];
  g_autoptr (ClttsPlan) plan = cltts_plan_new (p->vox->weights, &(ClttsPlanParams){ length, 1 });
  ClttsVoxState state = cltts_vox_advance (
      plan, p->vox->network, cltts_plan_input (plan, p->vox->config.base.width, 1), FALSE);
  g_autofree ClttsRow *rows = g_new (ClttsRow, length);

  cltts_plan_output (plan, state.hidden);
  finish (plan, state.residual);
  for (guint start = 0, count; start < length; start += count) {
    count = MIN (chunk, length - start);
    for (guint i = 0; i < count; i++) {
      rows[i] = (ClttsRow){ 0, 0, 1, 1, (gint) (start + i),
        .value[CLTTS_VOX_IS_PATCH] = cltts_array_get (&is_patch, start + i, 0, 0) };
      fill (p, plan, 0, i, "x", start + i, 1);
    }
    run (p, plan, rows, count, names);
  }
}

static void
probe_solver (const Probe *p)
{
  const ClttsVoxConfig *config = &p->vox->config;
  const ClttsVoxSchedule *schedule = cltts_vox_get_schedule (p->vox, STEPS, NULL);
  g_autoptr (ClttsPlan) plan = cltts_plan_new (p->vox->weights, &(ClttsPlanParams){ 1, 1 });
  ClttsVoxSolve solve = { .n_steps = schedule->evaluations, .sequences = 2 };

  solve.state.hidden = cltts_plan_input (plan, config->base.width, 1);
  solve.state.residual = cltts_plan_input (plan, config->base.width, 1);
  solve.previous = cltts_plan_input (plan, config->latent, config->patch);
  solve.noise = cltts_plan_input (plan, config->latent, config->patch);
  solve.times = cltts_plan_input (plan, config->dit.width, solve.n_steps);
  solve.intervals = cltts_plan_input (plan, 1, solve.n_steps);
  cltts_plan_output (plan, cltts_vox_stop (plan, p->vox->network, solve.state.hidden));
  finish (plan, cltts_vox_solve (plan, p->vox->network, &solve));

  fill (p, plan, 0, 0, "hidden", length_of (p, "hidden") - 1, 1);
  fill (p, plan, 1, 0, "residual", length_of (p, "residual") - 1, 1);
  fill (p, plan, 2, 0, "patches", 0, 1);
  fill (p, plan, 3, 0, "patches", 1, 1);
  memcpy (cltts_plan_input_data (plan, 4, 0), schedule->times,
      sizeof (gfloat) * solve.n_steps * config->dit.width);
  memcpy (cltts_plan_input_data (plan, 5, 0), schedule->intervals, sizeof (gfloat) * solve.n_steps);
  run (p, plan, &(ClttsRow){ .end = 1, .length = 1, .value[CLTTS_VOX_GUIDANCE] = GUIDANCE }, 1,
      NAMES ("stop", "solve"));
}

static void
probe_stages (ClttsModel *model, ClttsPrecision precision, const gchar *inputs, const gchar *folder,
    GError **error)
{
  g_autoptr (ClttsDevice) device = cltts_device_get ("auto", error);
  g_autoptr (ClttsWeights) weights = device ? cltts_weights_new (device, NULL) : NULL;
  g_autoptr (ClttsCheckpoint) file = device ? cltts_checkpoint_open (inputs, error) : NULL;
  Probe p = { (ClttsVox *) model, file, folder };

  if (file && (precision == CLTTS_PRECISION_AUTO || precision == CLTTS_PRECISION_Q8))
    cltts_dot_allow (weights);
  if (file && cltts_voxcpm_family.load (model, weights, 1, error)) {
    probe_vae (&p, TRUE, G_MAXINT, "encode");
    probe_vae (&p, TRUE, 3, "encode.chunked");
    probe_vae (&p, FALSE, G_MAXINT, "decode");
    probe_vae (&p, FALSE, p.vox->config.patch, "decode.chunked");
    probe_local_encoder (&p);
    probe_lms (&p, G_MAXINT, NAMES ("hidden", "residual"));
    probe_lms (&p, 4, NAMES ("hidden.chunked", "residual.chunked"));
    probe_solver (&p);
    g_print ("%s\n%" G_GUINT64_FORMAT "\n%s\n", device->info.name,
        cltts_counter_get (CLTTS_COUNT_CLBLAST_CALLS), cltts_dot_get_name (weights->dot));
  }
  cltts_voxcpm_family.free (model);
}

static void
print_tokens (ClttsModel *model)
{
  gchar line[65536];

  while (fgets (line, sizeof (line), stdin)) {
    g_autoptr (GArray) ids = NULL;

    line[strcspn (line, "\n")] = '\0';
    ids = cltts_tokenizer_encode (((ClttsVox *) model)->tokenizer, line);
    for (guint i = 0; i < ids->len; i++)
      g_print ("%u ", g_array_index (ids, guint, i));
    g_print ("\n");
  }
  cltts_voxcpm_family.free (model);
}

int
main (int argc, char **argv)
{
  static const gchar *const precisions[] = { "auto", "f32", "q8", "bf16" };
  g_autoptr (GError) error = NULL;
  ClttsModelSpec spec = { 0 };
  ClttsModel *model;

  g_assert_true (argc == 3 || argc == 6);
  spec.path = argv[2];
  while (argc == 6 && !g_str_equal (argv[5], precisions[spec.precision]))
    g_assert_cmpuint (++spec.precision, <, G_N_ELEMENTS (precisions));
  model = cltts_voxcpm_family.open (&spec, &error);
  if (model && argc == 6)
    probe_stages (model, spec.precision, argv[3], argv[4], &error);
  else if (model)
    print_tokens (model);
  if (error)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
