/* The output is made hop by hop. Each hop fades from the input that would follow the last one to
 * the input near where the tempo has got to, at the place where those two are most alike. */
#include "gst/lib/elements/audio/gstclttsstretcher.h"

#include <math.h>

#define HOP_SECONDS 0.012
/* To each side. Together they cover a period of the lowest voice, at about 60 Hz. */
#define SEARCH_SECONDS 0.008

/* Positions count the samples of the input, or of the output, from its start. */
typedef struct {
  gdouble input, output; /* where the tempo starts */
  gdouble tempo;
} Section;

struct _GstClttsStretcher {
  GArray *sections;
  gint64 hop, search;
  GArray *input; /* gfloat */
  gint64 first;  /* the position of the first of those */
  gint64 n_taken, n_given;
  gint64 continuation; /* of the input that the last hop ended with */
};

GstClttsStretcher *
gst_cltts_stretcher_new (guint rate, gdouble tempo)
{
  GstClttsStretcher *self;

  g_return_val_if_fail (rate > 0 && tempo > 0, NULL);

  self = g_new0 (GstClttsStretcher, 1);
  self->sections = g_array_new (FALSE, FALSE, sizeof (Section));
  g_array_append_vals (self->sections, &(Section){ .tempo = tempo }, 1);
  self->hop = MAX (llround (HOP_SECONDS * rate), 1);
  self->search = llround (SEARCH_SECONDS * rate);
  self->input = g_array_new (FALSE, TRUE, sizeof (gfloat));
  return self;
}

void
gst_cltts_stretcher_free (GstClttsStretcher *self)
{
  g_array_unref (self->sections);
  g_array_unref (self->input);
  g_free (self);
}

static const Section *
get_last_section (const GstClttsStretcher *self)
{
  return &g_array_index (self->sections, Section, self->sections->len - 1);
}

static gdouble
to_output (const GstClttsStretcher *self, gdouble input)
{
  const Section *section = get_last_section (self);

  while (section->input > input)
    section--;
  return section->output + (input - section->input) / section->tempo;
}

void
gst_cltts_stretcher_change_tempo (GstClttsStretcher *self, guint64 from, gdouble tempo)
{
  Section section = { (gdouble) from, to_output (self, (gdouble) from), tempo };

  g_array_append_val (self->sections, section);
}

static const gfloat *
get_input (const GstClttsStretcher *self, gint64 position)
{
  return &g_array_index (self->input, gfloat, position - self->first);
}

/* The middle of the search for the next hop's start. That input is loudest at the hop's end, so the
 * end is what must be in time. Slow speech drifts to the late edge of the search and then jumps
 * back, which puts it a third of the way to that edge on average. */
static gint64
get_nominal_start (const GstClttsStretcher *self)
{
  const Section *section = get_last_section (self);
  gdouble end = (gdouble) (self->n_given + self->hop);
  gint64 input_end;

  while (section->output > end)
    section--;
  input_end = llround (section->input + (end - section->output) * section->tempo);
  return MAX (input_end - self->hop - (section->tempo < 1 ? self->search / 3 : 0), 0);
}

/* The position after the last sample that the next hop may read. */
static gint64
get_reach (const GstClttsStretcher *self)
{
  return MAX (get_nominal_start (self) + self->search, self->continuation) + self->hop;
}

/* The normalised correlation of the hop at @start with the continuation. */
static gfloat
measure_likeness (const GstClttsStretcher *self, gint64 start)
{
  const gfloat *wanted = get_input (self, self->continuation), *candidate = get_input (self, start);
  gfloat product = 0, energy = G_MINFLOAT;

  for (gint64 i = 0; i < self->hop; i++) {
    product += wanted[i] * candidate[i];
    energy += candidate[i] * candidate[i];
  }
  return product / sqrtf (energy);
}

static gint64
find_start (const GstClttsStretcher *self)
{
  gint64 nominal = get_nominal_start (self), best = nominal;
  gfloat best_likeness;

  if (self->n_given == 0)
    return 0;
  best_likeness = measure_likeness (self, nominal);
  for (gint64 start = MAX (nominal - self->search, 0); start <= nominal + self->search; start++) {
    gfloat likeness = measure_likeness (self, start);

    if (likeness > best_likeness) {
      best = start;
      best_likeness = likeness;
    }
  }
  return best;
}

/* Appends the first @count samples of the next hop. */
static void
add_hop (GstClttsStretcher *self, GArray *output, gint64 count)
{
  gint64 start = find_start (self);
  const gfloat *old = get_input (self, self->continuation), *new = get_input (self, start);

  for (gint64 i = 0; i < count; i++) {
    gfloat share = (gfloat) (0.5 - 0.5 * cos (G_PI * ((gdouble) i + 0.5) / (gdouble) self->hop));
    gfloat sample = old[i] + share * (new[i] - old[i]);

    g_array_append_val (output, sample);
  }
  self->continuation = start + self->hop;
  self->n_given += count;
}

static void
drop_used_input (GstClttsStretcher *self)
{
  /* The search may step back a little where the tempo falls. */
  gint64 needed = MIN (get_nominal_start (self) - 2 * self->search, self->continuation);
  gint64 count = CLAMP (needed - self->first, 0, (gint64) self->input->len);

  g_array_remove_range (self->input, 0, count);
  self->first += count;
}

void
gst_cltts_stretcher_process (GstClttsStretcher *self, GArray *samples, gboolean is_last)
{
  gint64 total;

  g_array_append_vals (self->input, samples->data, samples->len);
  self->n_taken += samples->len;
  g_array_set_size (samples, 0);
  total = llround (to_output (self, (gdouble) self->n_taken));

  while (self->n_given + self->hop <= total && get_reach (self) <= self->n_taken)
    add_hop (self, samples, self->hop);
  /* Silence follows the end. */
  while (is_last && self->n_given < total) {
    g_array_set_size (self->input, MAX (self->input->len, get_reach (self) - self->first));
    add_hop (self, samples, MIN (self->hop, total - self->n_given));
  }
  drop_used_input (self);
}
