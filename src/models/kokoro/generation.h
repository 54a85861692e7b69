/* Feeds Kokoro's generator, which turns the decoder's result into samples.
 *
 * The generator runs in one of two ways, on the same network. A plan that does not stream takes the
 * whole sentence and measures its own norms. A plan that streams takes one chunk of frames at a
 * time, carries its convolutions' history in a slot, and is given norms that were predicted. */
#pragma once

#include "src/engine/chunks.h"
#include "src/models/kokoro/network.h"

/* The most frames of a sentence in one run of a plan that streams: half a second. */
#define CLTTS_KOKORO_CHUNK_FRAMES 20

/* The generator's inputs for one sentence, in host memory. It owns the three arrays. */
typedef struct {
  guint n_frames;
  gfloat *decoded;
  gfloat *spectrum;
  /* Gamma and beta for a whole run, or the scales and shifts for chunks; see ClttsKokoroNorm. */
  gfloat *norms;
} ClttsKokoroDecoded;

void cltts_kokoro_decoded_clear (ClttsKokoroDecoded *self);

/* The samples of a sentence from @from up to @to. */
typedef struct {
  guint64 from, to;
} ClttsKokoroSamples;

/* Records the generator in @plan, which may stream or not. */
void cltts_kokoro_record_generator (ClttsPlan *plan, const ClttsKokoroNetwork *network);
/* Makes the whole of @sentence the input of row @index of a plan that does not stream. */
void cltts_kokoro_write_whole (const ClttsKokoroDecoded *sentence, ClttsPlan *plan, guint index);
/* After a run of either plan, whether the samples of row @index are numbers of a sane size. */
gboolean cltts_kokoro_is_sound (ClttsPlan *plan, guint index);
/* After a whole run. Returns: (transfer full): the @wanted samples of row @index */
GBytes *cltts_kokoro_read_whole (ClttsPlan *plan, guint index, ClttsKokoroSamples wanted);

/* One sentence on its way through a plan that streams. Its chunks depend on that sentence alone, so
 * its samples are the same in any batch. For the device's worker. */
typedef struct _ClttsKokoroChunks ClttsKokoroChunks;

/* Only the frames near the @wanted samples are computed.
 * @plan, @sentence: (transfer none): must outlive the result */
ClttsKokoroChunks *cltts_kokoro_chunks_new (
    ClttsPlan *plan, const ClttsKokoroDecoded *sentence, ClttsKokoroSamples wanted, GError **error);
void cltts_kokoro_chunks_free (ClttsKokoroChunks *self);

/* Returns: the frames of the next chunk, or 0 once all the wanted samples were given */
guint cltts_kokoro_chunks_count_next (const ClttsKokoroChunks *self);
/* Makes the next chunk the input of the plan's row @index.
 * Returns: the row to run, but for its slot */
ClttsRow cltts_kokoro_chunks_write (const ClttsKokoroChunks *self, guint index);
/* After that run, moves on to the next chunk.
 * Returns: (transfer full): the wanted samples that the run has made, perhaps none */
GBytes *cltts_kokoro_chunks_read (ClttsKokoroChunks *self, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsKokoroChunks, cltts_kokoro_chunks_free)
