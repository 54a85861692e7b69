#include "src/models/kokoro/generation.h"

#include "opencl/base/macros.h"
#include "opencl/ops/fold.h"

/* The frames of audio from a sentence's first chunk: 50 ms, so that it comes early. Each later
 * chunk is twice as long, until the plan is full. A device that is twice as fast as real time then
 * has every chunk ready before the audio runs out. */
#define FIRST_FRAMES 2
/* A stream starts this many frames before the first wanted sample. Its convolutions take the frames
 * that were skipped for zeros, and by then that no longer shows. */
#define RUN_UP_FRAMES 2
/* +12 dB. Real voices stay below 1, and a style that is no voice gives peaks above 50. */
#define MAX_PEAK 4

enum { IN_DECODED, IN_SPECTRUM, IN_NORMS };
enum { OUT_SAMPLES, OUT_FOLD };

/* Its frames and samples count from @first_frame of the sentence. */
struct _ClttsKokoroChunks {
  ClttsPlan *plan;
  const ClttsKokoroDecoded *sentence;
  guint first_frame;
  ClttsKokoroSamples wanted;
  ClttsChunkJob *job;
  ClttsRow row; /* of the next chunk; it has no frames after the last */
};

void
cltts_kokoro_decoded_clear (ClttsKokoroDecoded *self)
{
  g_clear_pointer (&self->decoded, g_free);
  g_clear_pointer (&self->spectrum, g_free);
  g_clear_pointer (&self->norms, g_free);
}

void
cltts_kokoro_record_generator (ClttsPlan *plan, const ClttsKokoroNetwork *network)
{
  const ClttsKokoroGenerator *w = &network->generator;
  ClttsTensor *decoded = cltts_plan_input_at_rate (plan, w->input_width, w->input_rate, 0);
  ClttsTensor *spectrum = cltts_plan_input_at_rate (plan, w->spectrum_width, w->spectrum_rate, 1);
  ClttsTensor *norms = cltts_plan_input (plan, w->norms_width, 1);
  ClttsTensor *samples = cltts_kokoro_generate (plan, w, decoded, spectrum,
      cltts_plan_streams (plan) ? &(ClttsKokoroNorms){ .given = norms }
                                : &(ClttsKokoroNorms){ .affines = norms });

  cltts_plan_output (plan, samples);
  cltts_plan_output (plan, cltts_fold_record (plan, samples));
}

/* Fills row @index with the frames of @row, which count from @first_frame of the sentence. */
static void
write_inputs (const ClttsKokoroDecoded *sentence, ClttsPlan *plan, guint index, guint first_frame,
    const ClttsRow *row)
{
  const gfloat *const inputs[] = { [IN_DECODED] = sentence->decoded,
    [IN_SPECTRUM] = sentence->spectrum,
    [IN_NORMS] = sentence->norms };

  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++) {
    const ClttsView *view = cltts_plan_input_view (plan, i);
    gsize first = (gsize) (first_frame + row->start) * view->rate;
    gsize count = cltts_view_count (view, row);

    if (count > 0)
      memcpy (cltts_plan_input_data (plan, i, index), inputs[i] + first * view->channels,
          sizeof (gfloat) * count * view->channels);
  }
}

void
cltts_kokoro_write_whole (const ClttsKokoroDecoded *sentence, ClttsPlan *plan, guint index)
{
  gint frames = (gint) sentence->n_frames;

  write_inputs (sentence, plan, index, 0, &(ClttsRow){ .end = frames, .length = frames });
}

gboolean
cltts_kokoro_is_sound (ClttsPlan *plan, guint index)
{
  ClttsFoldStats stats = cltts_fold_read (plan, OUT_FOLD, index);

  return stats.non_finite == 0 && MAX (stats.max, -stats.min) <= MAX_PEAK;
}

GBytes *
cltts_kokoro_read_whole (ClttsPlan *plan, guint index, ClttsKokoroSamples wanted)
{
  return g_bytes_new (cltts_plan_output_data (plan, OUT_SAMPLES, index) + wanted.from,
      sizeof (gfloat) * (wanted.to - wanted.from));
}

/* @silent: the frames that go in before the first wanted sample comes out */
static ClttsChunkJob *
plan_chunks (guint total, guint silent, GError **error)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (ClttsRange));
  guint size = FIRST_FRAMES;

  for (ClttsRange range = { 0 }; range.end < total; range.start = range.end) {
    range.end = MIN (MAX (range.start, silent) + size, range.start + CLTTS_KOKORO_CHUNK_FRAMES);
    range.end = MIN (range.end, total);
    g_array_append_val (ranges, range);
    size = MIN (2 * size, CLTTS_KOKORO_CHUNK_FRAMES);
  }
  return cltts_chunk_job_new ((ClttsRange *) ranges->data, ranges->len, total, NULL, NULL, error);
}

static void
take_next_range (ClttsKokoroChunks *self)
{
  ClttsRange range = { 0 };

  if (cltts_chunk_job_next_size (self->job) > 0)
    cltts_chunk_job_submit (self->job, &range, NULL);
  self->row.start = (gint) range.start;
  self->row.end = (gint) range.end;
}

ClttsKokoroChunks *
cltts_kokoro_chunks_new (
    ClttsPlan *plan, const ClttsKokoroDecoded *sentence, ClttsKokoroSamples wanted, GError **error)
{
  const ClttsView *output = cltts_plan_output_view (plan, OUT_SAMPLES);
  guint64 hop = output->rate;
  ClttsKokoroChunks self = { .plan = plan, .sentence = sentence };

  self.first_frame = MAX (wanted.from / hop, RUN_UP_FRAMES) - RUN_UP_FRAMES;
  self.wanted.from = wanted.from - self.first_frame * hop;
  self.wanted.to = wanted.to - self.first_frame * hop;
  self.row.length = (gint) (sentence->n_frames - self.first_frame);
  /* The samples lag behind the frames that go in, since each convolution also looks ahead. */
  self.job = plan_chunks (CLTTS_DIV_UP (self.wanted.to + output->lag, hop),
      CLTTS_DIV_UP (self.wanted.from + output->lag, hop), error);
  if (!self.job)
    return NULL;
  take_next_range (&self);
  return g_memdup2 (&self, sizeof (self));
}

void
cltts_kokoro_chunks_free (ClttsKokoroChunks *self)
{
  cltts_chunk_job_free (self->job);
  g_free (self);
}

guint
cltts_kokoro_chunks_count_next (const ClttsKokoroChunks *self)
{
  return self->row.end - self->row.start;
}

ClttsRow
cltts_kokoro_chunks_write (const ClttsKokoroChunks *self, guint index)
{
  write_inputs (self->sentence, self->plan, index, self->first_frame, &self->row);
  return self->row;
}

GBytes *
cltts_kokoro_chunks_read (ClttsKokoroChunks *self, guint index)
{
  const ClttsView *output = cltts_plan_output_view (self->plan, OUT_SAMPLES);
  guint64 begin = cltts_view_begin (*output, self->row);
  guint64 end = begin + cltts_view_count (output, &self->row);

  cltts_chunk_job_complete (self->job);
  take_next_range (self);
  return cltts_kokoro_read_whole (self->plan, index,
      (ClttsKokoroSamples){ .from = CLAMP (self->wanted.from, begin, end) - begin,
          .to = CLAMP (self->wanted.to, begin, end) - begin });
}
