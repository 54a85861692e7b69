#include "opencl/device/tuning.h"

#include "opencl/base/macros.h"
#include "opencl/device/binary-cache.h"

#define GROUP "Choices"
#define MAX_CHOICES 8
/* A smaller gain may be noise. */
#define MARGIN 1.03

/* The two best times per position over all trials of one choice; 0 until measured. */
typedef struct {
  gdouble best;
  gdouble second;
} Times;

typedef struct {
  guint n_choices;
  guint usual;
  gdouble elapsed; /* elapsed and positions are of the current trial */
  gdouble positions;
  gdouble work; /* the positions of all trials */
  Times times[MAX_CHOICES];
} Score;

struct _ClttsTuning {
  gchar *key;
  GMutex lock; /* guards all below */
  GKeyFile *winners;
  GHashTable *scores; /* by shape; NULL outside the trials */
  guint trial;
};

ClttsTuning *
cltts_tuning_new (const ClttsDevice *device)
{
  ClttsTuning *self = g_new0 (ClttsTuning, 1);
  g_autoptr (GBytes) saved = NULL;

  self->key = cltts_binary_cache_key (&device->info, "tuning", CLTTS_VERSION);
  self->winners = g_key_file_new ();
  g_mutex_init (&self->lock);
  saved = cltts_binary_cache_load (self->key);
  if (saved)
    g_key_file_load_from_bytes (self->winners, saved, G_KEY_FILE_NONE, NULL);
  return self;
}

void
cltts_tuning_free (ClttsTuning *self)
{
  g_clear_pointer (&self->scores, g_hash_table_unref);
  g_key_file_unref (self->winners);
  g_mutex_clear (&self->lock);
  g_free (self->key);
  g_free (self);
}

guint
cltts_tuning_choose (ClttsTuning *self, const gchar *shape, guint n_choices, guint usual)
{
  CLTTS_LOCKED (&self->lock);

  if (self->scores) {
    n_choices = MIN (n_choices, MAX_CHOICES);
    if (!g_hash_table_contains (self->scores, shape))
      g_hash_table_insert (self->scores, g_strdup (shape),
          cltts_new (Score, .n_choices = n_choices, .usual = usual));
    return self->trial % n_choices;
  }
  if (!g_key_file_has_key (self->winners, GROUP, shape, NULL))
    return usual;
  return g_key_file_get_uint64 (self->winners, GROUP, shape, NULL) % n_choices;
}

static void
close_trial (gpointer shape, gpointer value, gpointer trial)
{
  Score *score = value;
  Times *times = &score->times[*(guint *) trial % score->n_choices];
  gdouble time;

  if (score->positions == 0)
    return;
  time = MAX (score->elapsed, 1) / score->positions;
  if (times->best == 0 || time < times->best)
    *times = (Times){ .best = time, .second = times->best };
  else if (times->second == 0 || time < times->second)
    times->second = time;
  score->work += score->positions;
  score->elapsed = score->positions = 0;
}

void
cltts_tuning_begin_trial (ClttsTuning *self, guint trial)
{
  CLTTS_LOCKED (&self->lock);

  if (!self->scores)
    self->scores = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_hash_table_foreach (self->scores, close_trial, &self->trial);
  self->trial = trial;
}

gboolean
cltts_tuning_is_on_trial (ClttsTuning *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->scores != NULL;
}

void
cltts_tuning_report (ClttsTuning *self, const gchar *shape, guint64 nanoseconds, guint64 positions)
{
  CLTTS_LOCKED (&self->lock);
  Score *score = self->scores ? g_hash_table_lookup (self->scores, shape) : NULL;

  if (score && positions > 0) {
    score->elapsed += (gdouble) nanoseconds;
    score->positions += (gdouble) positions;
  }
}

guint
cltts_tuning_count_choices (ClttsTuning *self)
{
  CLTTS_LOCKED (&self->lock);
  GHashTableIter iter;
  gpointer score;
  guint most = 0;

  g_hash_table_iter_init (&iter, self->scores);
  while (g_hash_table_iter_next (&iter, NULL, &score))
    most = MAX (most, ((Score *) score)->n_choices);
  return most;
}

/* On a shared machine a whole trial can be slow, or lucky. So a choice wins only if its second best
 * time beats the default's best time. */
static guint
find_winner (const Score *score)
{
  gdouble to_beat = score->times[score->usual].best / MARGIN;
  guint winner = score->usual;

  for (guint choice = 0; choice < score->n_choices; choice++) {
    if (score->times[choice].second > 0 && score->times[choice].second < to_beat) {
      to_beat = score->times[choice].second;
      winner = choice;
    }
  }
  return winner;
}

gboolean
cltts_tuning_finish (ClttsTuning *self, ClttsTuningResult *result)
{
  CLTTS_LOCKED (&self->lock);
  g_autoptr (GHashTable) scores = g_steal_pointer (&self->scores);
  g_autofree gchar *text = NULL;
  gdouble before = 1, after = 1;
  gpointer shape, value;
  GHashTableIter iter;
  gsize size;

  *result = (ClttsTuningResult){ 0 };
  g_hash_table_foreach (scores, close_trial, &self->trial);
  g_hash_table_iter_init (&iter, scores);
  while (g_hash_table_iter_next (&iter, &shape, &value)) {
    const Score *score = value;
    guint winner = find_winner (score);

    if (score->times[score->usual].best == 0)
      continue;
    g_key_file_set_uint64 (self->winners, GROUP, shape, winner);
    result->shapes++;
    result->changed += winner != score->usual;
    before += score->work * score->times[score->usual].best;
    after += score->work * score->times[winner].best;
  }
  result->speedup = before / after;
  text = g_key_file_to_data (self->winners, &size, NULL);
  return cltts_binary_cache_store (self->key, (const guint8 *) text, size);
}
