/* Finds the speech between a sentence's silent ends, and when each word and phone is heard.
 *
 * The model puts about 0.3 s of silence before a sentence and 0.6 s after it, and most of a pause
 * into the last sound before the pause, so its durations alone do not tell. The energy that it
 * predicts for the decoder follows the level of the samples closely. That contour is known before
 * any sample is made, so a stream and a whole sentence get the same length and word times. */
#include <math.h>

#include "opencl/base/macros.h"
#include "src/models/kokoro/kokoro-private.h"
#include "src/phonemes/phones.h"

#define MILLISECOND ((guint64) CLTTS_KOKORO_SAMPLE_RATE / 1000)
/* The energy is a natural logarithm of power, and this is one decibel of it. */
#define DECIBEL ((gfloat) G_LN10 / 10)

/* Sound is audible down to this far below the sentence's loudest. */
#define AUDIBLE (41 * DECIBEL)
/* Some voices, such as am_onyx, end with a recording's noise floor that is louder than that. Such a
 * floor lies at least FLOOR_DEPTH below the loudest, and varies by at most FLOOR_RIPPLE for
 * FLOOR_LENGTH, which no sound of speech does. */
#define FLOOR_DEPTH (25 * DECIBEL)
#define FLOOR_RIPPLE (2 * DECIBEL)
#define FLOOR_LENGTH (200 * MILLISECOND)

/* What is kept before the first audible sound and after the last. */
#define LEAD (10 * MILLISECOND)
#define TAIL (30 * MILLISECOND)
/* The same after a clause, since the element puts no pause inside a sentence. */
#define CLAUSE_TAIL (180 * MILLISECOND)
/* A symbol is heard about this many frames before its first. */
#define EARLINESS 2

/* Positions here count the values of the contour. */
typedef struct {
  const gfloat *energy;
  guint length;
  guint step; /* the samples for each value */
} Contour;

/* Returns: the first position in [@from, @to) that is above @threshold, or @from if none is */
static guint
find_start (const Contour *contour, gfloat threshold, guint from, guint to)
{
  for (guint i = from; i < to; i++) {
    if (contour->energy[i] > threshold)
      return i;
  }
  return from;
}

/* Returns: the position after the last in [@from, @to) that is above @threshold, or @to if none is
 */
static guint
find_end (const Contour *contour, gfloat threshold, guint from, guint to)
{
  for (guint i = to; i > from; i--) {
    if (contour->energy[i - 1] > threshold)
      return i;
  }
  return to;
}

/* Returns: an energy just above the noise floor that follows the sentence's last loud sound, or
 * -INFINITY if there is no such floor */
static gfloat
find_floor (const Contour *contour, gfloat loudest)
{
  guint count = CLTTS_DIV_UP (FLOOR_LENGTH, contour->step);
  guint first = find_end (contour, loudest - FLOOR_DEPTH, 0, contour->length);

  for (; first + count <= contour->length; first++) {
    gfloat least = INFINITY, most = -INFINITY;

    for (guint i = first; i < first + count; i++) {
      least = MIN (least, contour->energy[i]);
      most = MAX (most, contour->energy[i]);
    }
    if (most - least <= FLOOR_RIPPLE)
      return most + FLOOR_RIPPLE;
  }
  return -INFINITY;
}

static guint64
subtract (guint64 position, guint64 amount)
{
  return position - MIN (position, amount);
}

ClttsKokoroSamples
cltts_kokoro_trim (ClttsKokoroInput *input, const ClttsKokoroNetwork *network, const gfloat *energy,
    const guint *starts)
{
  guint rate = network->contour_rate;
  const Contour contour = {
    .energy = energy, .length = starts[input->ids->len] * rate, .step = network->hop / rate
  };
  guint64 step = contour.step, tail = input->ends_in_pause ? CLAUSE_TAIL : TAIL;
  GArray *words = input->parent.words, *phones = input->parent.phones;
  gfloat loudest = -INFINITY, start_threshold, end_threshold;
  ClttsKokoroSamples kept;

  for (guint i = 0; i < contour.length; i++)
    loudest = MAX (loudest, energy[i]);
  start_threshold = loudest - AUDIBLE;
  end_threshold = fmaxf (start_threshold, find_floor (&contour, loudest));
  kept.from = subtract (step * find_start (&contour, start_threshold, 0, contour.length), LEAD);
  kept.to = step * find_end (&contour, end_threshold, 0, contour.length) + tail;
  kept.to = MIN (kept.to, step * contour.length);

  for (guint i = 0; i < words->len; i++) {
    ClttsSpan *word = &g_array_index (words, ClttsSpan, i);
    guint from = subtract (starts[word->from], EARLINESS) * rate;
    guint to = subtract (starts[word->to], EARLINESS) * rate;

    word->from = step * find_start (&contour, start_threshold, from, to);
    word->to = step * find_end (&contour, end_threshold, from, to);
    word->from = CLAMP (word->from, kept.from, kept.to) - kept.from;
    word->to = CLAMP (word->to, kept.from, kept.to) - kept.from;
  }
  /* A phone keeps a silent start, in which the lips close for a sound such as p. */
  for (guint i = 0; i < phones->len; i++) {
    ClttsPhone *phone = &g_array_index (phones, ClttsPhone, i);
    gboolean ends_word = i + 1 == phones->len || phone[1].from != phone->to;
    guint from = subtract (starts[phone->from], EARLINESS) * rate;
    guint to = subtract (starts[phone->to], EARLINESS) * rate;

    to = ends_word ? find_end (&contour, end_threshold, from, to) : to;
    phone->from = CLAMP (step * from, kept.from, kept.to) - kept.from;
    phone->to = CLAMP (step * to, kept.from, kept.to) - kept.from;
  }
  input->parent.n_samples = kept.to - kept.from;
  return kept;
}
