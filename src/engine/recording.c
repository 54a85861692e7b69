#include "src/engine/recording.h"

#include <math.h>

#include "opencl/base/macros.h"

/* An entry is a GVariant in the machine's byte order, compressed with raw deflate. Its members are
 * the version; the input's n_samples, speed, takes, words and latents; the pieces; and the samples.
 * Each sample is stored as its difference from the one before, with the sign in the lowest bit. All
 * the low bytes come first and then all the high bytes, which are mostly 0 and so compress well. */
#define VERSION 1
#define ENTRY_TYPE "(utdua(uutt)aya(dt)ay)"
#define ENTRY_FORMAT "(utdu@a(uutt)@ay@a(dt)@ay)"
/* A piece's RMS is this many steps of the integers, whatever the level of the voice. */
#define STEPS_OF_RMS 1024
#define FASTEST_LEVEL 1

typedef struct {
  gdouble step; /* what an integer is multiplied by */
  guint64 length;
} Piece;

struct _ClttsRecording {
  GArray *pieces;  /* Piece */
  GArray *samples; /* gint16, of all the pieces */
};

ClttsRecording *
cltts_recording_new (void)
{
  return cltts_new (ClttsRecording, .pieces = g_array_new (FALSE, FALSE, sizeof (Piece)),
      .samples = g_array_new (FALSE, FALSE, sizeof (gint16)));
}

void
cltts_recording_free (ClttsRecording *self)
{
  g_array_unref (self->pieces);
  g_array_unref (self->samples);
  g_free (self);
}

static GBytes *
to_floats (const Piece *piece, const gint16 *samples)
{
  gfloat *floats = g_new (gfloat, piece->length);

  for (gsize i = 0; i < piece->length; i++)
    floats[i] = (gfloat) (samples[i] * piece->step);
  return g_bytes_new_take (floats, piece->length * sizeof (gfloat));
}

GBytes *
cltts_recording_add (ClttsRecording *self, GBytes *audio)
{
  const gfloat *floats = g_bytes_get_data (audio, NULL);
  Piece piece = { .length = g_bytes_get_size (audio) / sizeof (gfloat) };
  gdouble squares = 0, peak = G_MINFLOAT;
  guint first = self->samples->len;
  gint16 *samples;

  for (gsize i = 0; i < piece.length; i++) {
    squares += (gdouble) floats[i] * floats[i];
    peak = MAX (peak, fabsf (floats[i]));
  }
  piece.step = fmax (sqrt (squares / (gdouble) piece.length) / STEPS_OF_RMS, peak / G_MAXINT16);
  g_array_append_val (self->pieces, piece);
  g_array_set_size (self->samples, first + piece.length);
  samples = &g_array_index (self->samples, gint16, first);
  for (gsize i = 0; i < piece.length; i++)
    samples[i] = (gint16) lrint (floats[i] / piece.step);
  return to_floats (&piece, samples);
}

/* @zlib: (transfer full). Returns: (transfer full) (nullable) */
static GBytes *
convert (gpointer zlib, gconstpointer data, gsize size)
{
  g_autoptr (GConverter) converter = zlib;
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GOutputStream) stream = g_converter_output_stream_new (memory, converter);

  if (!g_output_stream_write_all (stream, data, size, NULL, NULL, NULL) ||
      !g_output_stream_close (stream, NULL, NULL))
    return NULL;
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
}

static GVariant *
new_array (const gchar *type, gconstpointer data, gsize count, gsize size)
{
  return g_variant_new_fixed_array (G_VARIANT_TYPE (type), data, count, size);
}

GBytes *
cltts_recording_serialize (const ClttsRecording *self, const ClttsModelInput *input)
{
  const GArray *words = input->words ? input->words : &(GArray){ 0 };
  gsize count = self->samples->len, latents_size = 0;
  gconstpointer latents = input->latents ? g_bytes_get_data (input->latents, &latents_size) : NULL;
  g_autofree guint8 *bytes = g_malloc (2 * count);
  g_autoptr (GVariant) entry = NULL;
  gint16 last = 0;

  for (gsize i = 0; i < count; i++) {
    gint16 sample = g_array_index (self->samples, gint16, i), change = (gint16) (sample - last);
    guint16 code = change < 0 ? -2 * change - 1 : 2 * change;

    bytes[i] = code & 0xFF;
    bytes[count + i] = code >> 8;
    last = sample;
  }
  entry = g_variant_ref_sink (g_variant_new (ENTRY_FORMAT, VERSION, input->n_samples, input->speed,
      input->takes, new_array ("(uutt)", words->data, words->len, sizeof (ClttsSpan)),
      new_array ("y", latents, latents_size, 1),
      new_array ("(dt)", self->pieces->data, self->pieces->len, sizeof (Piece)),
      new_array ("y", bytes, 2 * count, 1)));
  return convert (g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_RAW, FASTEST_LEVEL),
      g_variant_get_data (entry), g_variant_get_size (entry));
}

/* Returns: (transfer full) (nullable): NULL if the pieces have more samples than there are */
static GPtrArray *
read_pieces (GVariant *pieces_array, GVariant *bytes_array)
{
  gsize n_pieces, size, done = 0;
  const Piece *pieces = g_variant_get_fixed_array (pieces_array, &n_pieces, sizeof (Piece));
  const guint8 *bytes = g_variant_get_fixed_array (bytes_array, &size, 1);
  gsize count = size / 2;
  g_autofree gint16 *samples = g_new (gint16, count);
  g_autoptr (GPtrArray) audio = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  gint16 last = 0;

  for (gsize i = 0; i < count; i++) {
    gint code = bytes[i] | bytes[count + i] << 8;

    last = samples[i] = (gint16) (last + (code % 2 ? -(code + 1) / 2 : code / 2));
  }
  for (gsize i = 0; i < n_pieces; done += pieces[i++].length) {
    if (pieces[i].length > count - done)
      return NULL;
    g_ptr_array_add (audio, to_floats (&pieces[i], samples + done));
  }
  return g_steal_pointer (&audio);
}

GPtrArray *
cltts_recording_replay (GBytes *entry, ClttsModelInput *input)
{
  g_autoptr (GBytes) plain = convert (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_RAW),
      g_bytes_get_data (entry, NULL), g_bytes_get_size (entry));
  g_autoptr (GVariant) all = NULL, words = NULL, latents = NULL, pieces = NULL, bytes = NULL;
  ClttsModelInput made = *input;
  GPtrArray *audio;
  guint version;

  if (!plain)
    return NULL;
  all = g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (ENTRY_TYPE), plain, FALSE));
  g_variant_get (all, ENTRY_FORMAT, &version, &made.n_samples, &made.speed, &made.takes, &words,
      &latents, &pieces, &bytes);
  if (version != VERSION || g_variant_n_children (words) != (input->words ? input->words->len : 0))
    return NULL;
  audio = read_pieces (pieces, bytes);
  if (!audio)
    return NULL;

  *input = made;
  g_clear_pointer (&input->phones, g_array_unref);
  if (input->words && input->words->len > 0)
    g_variant_store (words, input->words->data);
  if (g_variant_get_size (latents) > 0)
    input->latents = g_bytes_new (g_variant_get_data (latents), g_variant_get_size (latents));
  return audio;
}
