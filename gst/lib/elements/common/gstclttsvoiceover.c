#include "gst/lib/elements/common/gstclttsvoiceover.h"

#include "gst/lib/elements/common/gstclttsmessages.h"
#include "opencl/base/macros.h"
#include "opencl/base/regex.h"

#define KEY "cltts-voice-over"
#define OVERLAY_NAME "subtitles"
/* GST_PLAY_FLAG_TEXT, which no installed header has. */
#define PLAYER_SHOWS_TEXT (1 << 2)

/* A cue is spoken this long before the sound reaches it. */
#define LOOK_AHEAD (10 * GST_SECOND)
/* The cue after one is accepted when the sound is this near to the first. */
#define READ_AHEAD (2 * GST_SECOND)
/* Without any sound for this long, the sound has ended or has a gap. */
#define SOUND_PATIENCE (5 * G_TIME_SPAN_SECOND)
/* If the sound's time changes by more than this between two buffers, it has jumped. */
#define MAX_JITTER (500 * GST_MSECOND)
/* After a jump, the sound waits for the cues that start within this time, for at most the second.
 */
#define PREROLL GST_SECOND
#define PREROLL_PATIENCE (3 * G_TIME_SPAN_SECOND)
/* Those cues come in another thread, just after the first sound. A cue that missed the preroll
 * would have only the moment until its start to be made in. */
#define PREROLL_TEXT_PATIENCE (100 * G_TIME_SPAN_MILLISECOND)
/* Speech that has not begun this long after its cue's end is left out, so that later cues are in
 * time again. */
#define MAX_LATENESS (2 * GST_SECOND)
/* A demuxer's GAP events stay about this far behind its sound. If the subtitles are further behind,
 * a cue may be on its way in another thread. Sound that has time to spare waits a moment for it. */
#define GAP_LAG (600 * GST_MSECOND)
#define TEXT_PATIENCE (200 * G_TIME_SPAN_MILLISECOND)
#define TIME_TO_SPARE (300 * G_TIME_SPAN_MILLISECOND)
/* After a jump, a player fills its queues as fast as it can, and the sound could overtake a cue. So
 * for this long, sound that has time to spare is let through at only four times its speed. */
#define BURST (2 * GST_SECOND)
#define BURST_SPEED 4
/* A live channel never ends, so it keeps only this many of the cues that are over. */
#define MAX_PAST_CUES 50000
/* So many earlier cues may still be on the screen, or be sent again. */
#define MAX_RECENT 16

typedef struct {
  GstClockTime start, end;
  gchar *markup;
  GArray *samples; /* floats; NULL until the cue is taken as a job, and after it was played */
  gboolean has_begun;
  gint64 n_played;
} Cue;

struct _GstClttsVoiceOver {
  GMutex lock; /* guards all below */
  GCond changed;
  gboolean is_open, is_mixing, has_mixer;
  gboolean is_muted, is_hidden; /* by the sink, and by the player's switch for subtitles */

  GPtrArray *cues; /* Cue, by start time */
  guint next;      /* the first cue that is not over */
  Cue *job;        /* whose speech is being made; nullable */

  GstClockTime text_time; /* no further cue starts before this; NONE until the subtitles tell */
  gboolean has_text_news; /* the sound has not waited in vain since @text_time last changed */

  gboolean text_may_wait;
  gboolean has_sound_news; /* the subtitles have not waited in vain since the last read */
  GstClockTime awaited;    /* the time that the subtitles are waiting for */

  GstClockTime position;  /* where the next buffer of sound starts; NONE after a flush */
  GstClockTime joined_at; /* a cue that began before this is joined in the middle */
  gint rate;
  gdouble tempo;
  gchar *shown; /* the text on the overlay; nullable */
};

static void
cue_rewind (Cue *cue)
{
  g_clear_pointer (&cue->samples, g_array_unref);
  cue->has_begun = FALSE;
}

static void
cue_free (gpointer data)
{
  g_autofree Cue *cue = data;

  cue_rewind (cue);
  g_free (cue->markup);
}

static Cue *
get_cue (const GstClttsVoiceOver *self, guint index)
{
  return index < self->cues->len ? self->cues->pdata[index] : NULL;
}

static gboolean
is_silent (const GstClttsVoiceOver *self)
{
  return self->is_muted || self->is_hidden;
}

/* Finding */

static gboolean
is_player (GstObject *object)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (object), "audio-filter") != NULL;
}

/* Returns: (transfer full): the nearest player around @element, or else its pipeline */
static GstObject *
find_scope (GstElement *element)
{
  GstObject *scope = gst_object_ref (element), *parent;

  while (!is_player (scope) && (parent = gst_object_get_parent (scope))) {
    gst_object_unref (scope);
    scope = parent;
  }
  return scope;
}

GstClttsVoiceOver *
gst_cltts_voice_over_find (GstElement *element, gboolean may_create)
{
  static GMutex lock;
  g_autoptr (GstObject) scope = find_scope (element);
  CLTTS_LOCKED (&lock);
  GstClttsVoiceOver *self = g_object_get_data (G_OBJECT (scope), KEY);

  if (!self && (may_create || is_player (scope))) {
    self = g_atomic_rc_box_new0 (GstClttsVoiceOver);
    g_mutex_init (&self->lock);
    g_cond_init (&self->changed);
    self->cues = g_ptr_array_new_with_free_func (cue_free);
    self->text_time = self->awaited = self->position = GST_CLOCK_TIME_NONE;
    g_object_set_data_full (
        G_OBJECT (scope), KEY, self, (GDestroyNotify) gst_cltts_voice_over_unref);
  }
  return self ? g_atomic_rc_box_acquire (self) : NULL;
}

static void
voice_over_clear (gpointer data)
{
  GstClttsVoiceOver *self = data;

  g_ptr_array_unref (self->cues);
  g_free (self->shown);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
}

void
gst_cltts_voice_over_unref (GstClttsVoiceOver *self)
{
  g_atomic_rc_box_release_full (self, voice_over_clear);
}

/* The subtitles' side */

/* Drops all speech, and goes on from the film's @time. Needs the lock. */
static void
restart (GstClttsVoiceOver *self, GstClockTime time)
{
  self->job = NULL;
  self->joined_at = GST_CLOCK_TIME_IS_VALID (time) ? time : 0;
  self->next = self->cues->len;
  for (guint i = self->cues->len; i-- > 0;) {
    cue_rewind (get_cue (self, i));
    if (get_cue (self, i)->end > self->joined_at)
      self->next = i;
  }
  g_cond_broadcast (&self->changed);
}

void
gst_cltts_voice_over_clear (GstClttsVoiceOver *self)
{
  CLTTS_LOCKED (&self->lock);

  g_ptr_array_set_size (self->cues, 0);
  self->text_time = GST_CLOCK_TIME_NONE;
  self->has_text_news = self->text_may_wait = self->has_sound_news = TRUE;
  restart (self, self->position);
}

void
gst_cltts_voice_over_set_open (GstClttsVoiceOver *self, gboolean is_open)
{
  g_mutex_lock (&self->lock);
  self->is_open = is_open;
  g_mutex_unlock (&self->lock);
  gst_cltts_voice_over_clear (self);
}

void
gst_cltts_voice_over_set_muted (GstClttsVoiceOver *self, gboolean is_muted)
{
  CLTTS_LOCKED (&self->lock);

  if (is_muted != self->is_muted)
    restart (self, self->position);
  self->is_muted = is_muted;
}

void
gst_cltts_voice_over_add (
    GstClttsVoiceOver *self, GstClockTime start, GstClockTime end, const gchar *markup)
{
  CLTTS_LOCKED (&self->lock);
  guint index = self->cues->len;

  self->text_time = GST_CLOCK_TIME_IS_VALID (self->text_time) ? MAX (self->text_time, end) : end;
  self->has_text_news = TRUE;
  g_cond_broadcast (&self->changed);
  if (!markup || !self->is_open)
    return;

  /* After a change of track, playbin repeats the cues that it has kept. */
  for (guint i = index - MIN (index, MAX_RECENT); i < index; i++) {
    if (get_cue (self, i)->start == start && g_str_equal (get_cue (self, i)->markup, markup))
      return;
  }

  while (index > self->next && get_cue (self, index - 1)->start > start &&
      !get_cue (self, index - 1)->has_begun)
    index--;
  g_ptr_array_insert (self->cues, (gint) index,
      cltts_new (Cue, .start = start, .end = end, .markup = g_strdup (markup)));
  if (self->next > 2 * MAX_PAST_CUES) {
    g_ptr_array_remove_range (self->cues, 0, MAX_PAST_CUES);
    self->next -= MAX_PAST_CUES;
  }
}

/* Needs the lock. */
static gboolean
sound_is_near (const GstClttsVoiceOver *self)
{
  return GST_CLOCK_TIME_IS_VALID (self->position) && self->position + READ_AHEAD >= self->awaited;
}

gboolean
gst_cltts_voice_over_wait_for_sound (
    GstClttsVoiceOver *self, GstClockTime time, GstElement *element)
{
  CLTTS_LOCKED (&self->lock);

  self->awaited = time;
  while (self->is_open && self->text_may_wait && self->has_sound_news && !sound_is_near (self)) {
    GstClockTime position = self->position;

    if (!g_cond_wait_until (&self->changed, &self->lock, g_get_monotonic_time () + SOUND_PATIENCE))
      self->has_sound_news = self->position != position || GST_STATE (element) != GST_STATE_PLAYING;
  }
  self->awaited = GST_CLOCK_TIME_NONE;
  return self->has_mixer || self->has_sound_news;
}

void
gst_cltts_voice_over_stop_waiting (GstClttsVoiceOver *self)
{
  CLTTS_LOCKED (&self->lock);

  self->text_may_wait = FALSE;
  g_cond_broadcast (&self->changed);
}

/* Needs the lock. Returns: (nullable) */
static Cue *
find_job (const GstClttsVoiceOver *self)
{
  if (is_silent (self) || !GST_CLOCK_TIME_IS_VALID (self->position))
    return NULL;
  for (guint i = self->next; i < self->cues->len; i++) {
    Cue *cue = get_cue (self, i);

    if (cue->start > self->position + LOOK_AHEAD)
      break;
    if (!cue->samples && cue->end > self->joined_at)
      return cue;
  }
  return NULL;
}

gchar *
gst_cltts_voice_over_take_job (GstClttsVoiceOver *self, GstClockTime *duration, gint *rate)
{
  CLTTS_LOCKED (&self->lock);

  self->job = NULL;
  g_cond_broadcast (&self->changed);
  while (self->is_open && !(self->job = find_job (self)))
    g_cond_wait (&self->changed, &self->lock);
  if (!self->job)
    return NULL;
  self->job->samples = g_array_new (FALSE, TRUE, sizeof (gfloat));
  *duration = (GstClockTime) ((gdouble) (self->job->end - self->job->start) / self->tempo);
  *rate = self->rate;
  return g_strdup (self->job->markup);
}

gboolean
gst_cltts_voice_over_append (
    GstClttsVoiceOver *self, gsize n_silent, const gfloat *samples, gsize count)
{
  CLTTS_LOCKED (&self->lock);

  if (!self->job)
    return FALSE;
  g_array_set_size (self->job->samples, self->job->samples->len + n_silent);
  g_array_append_vals (self->job->samples, samples, count);
  g_cond_broadcast (&self->changed);
  return TRUE;
}

/* The sound's side */

void
gst_cltts_voice_over_set_mixing (GstClttsVoiceOver *self, gboolean is_mixing)
{
  CLTTS_LOCKED (&self->lock);

  self->is_mixing = is_mixing;
  self->has_mixer = TRUE;
  self->position = GST_CLOCK_TIME_NONE;
  g_cond_broadcast (&self->changed);
}

/* Returns: how many frames after the start of @block the film's @time is; negative if before */
static gint64
to_frames (const GstClttsSoundBlock *block, GstClockTime time)
{
  return (gint64) ((gdouble) GST_CLOCK_DIFF (block->time, time) / block->tempo / GST_SECOND *
      block->rate);
}

/* Returns: the first sample of @cue that is still to be played */
static gint64
get_first_sample (const GstClttsVoiceOver *self, const Cue *cue, const GstClttsSoundBlock *block)
{
  if (cue->has_begun)
    return cue->n_played;
  return cue->start < self->joined_at ? MAX (-to_frames (block, cue->start), 0) : 0;
}

/* Needs the lock. Returns: whether any speech of the next @n_frames is still to be made */
static gboolean
lacks_speech (const GstClttsVoiceOver *self, const GstClttsSoundBlock *block, gint64 n_frames)
{
  for (guint i = self->next; i < self->cues->len && !is_silent (self); i++) {
    const Cue *cue = get_cue (self, i);
    gint64 wanted = n_frames - MAX (to_frames (block, cue->start), 0);

    if (wanted <= 0 || cue->start > block->time + LOOK_AHEAD)
      break;
    if (cue->end <= self->joined_at)
      continue;
    if (!cue->samples ||
        (cue == self->job && cue->samples->len < get_first_sample (self, cue, block) + wanted))
      return TRUE;
  }
  return FALSE;
}

/* Needs the lock. */
static gboolean
text_is_behind (const GstClttsVoiceOver *self, const GstClttsSoundBlock *block)
{
  return self->has_text_news && !is_silent (self) &&
      (!GST_CLOCK_TIME_IS_VALID (self->text_time) || self->text_time + GAP_LAG < block->time);
}

/* Waits until the subtitles have reached the film's @time, or until @deadline. Needs the lock. */
static void
wait_for_text (GstClttsVoiceOver *self, GstClockTime time, gint64 deadline)
{
  while (self->is_mixing && self->is_open && !is_silent (self) && self->text_time < time &&
      g_cond_wait_until (&self->changed, &self->lock, deadline))
    continue;
}

/* Needs the lock. */
static void
wait_for_speech (GstClttsVoiceOver *self, const GstClttsSoundBlock *block, gboolean has_jumped)
{
  gint64 now = g_get_monotonic_time ();
  gint64 deadline = has_jumped ? MAX (block->deadline, now + PREROLL_PATIENCE) : block->deadline;
  gint64 text_deadline = MIN (now + TEXT_PATIENCE, deadline - TIME_TO_SPARE);
  gint64 n_frames = (gint64) (block->count + block->n_ahead);

  while (self->is_mixing && self->is_open && text_is_behind (self, block))
    self->has_text_news = g_cond_wait_until (&self->changed, &self->lock, text_deadline);
  text_deadline = MIN (
      text_deadline, now + (gint64) block->count * G_TIME_SPAN_SECOND / block->rate / BURST_SPEED);
  if (block->time < self->joined_at + BURST)
    wait_for_text (self, block->time + GAP_LAG, text_deadline);
  if (has_jumped) {
    wait_for_text (self, block->time + PREROLL, g_get_monotonic_time () + PREROLL_TEXT_PATIENCE);
    n_frames = MAX (n_frames, to_frames (block, block->time + PREROLL));
  }
  while (self->is_mixing && self->is_open && lacks_speech (self, block, n_frames) &&
      g_cond_wait_until (&self->changed, &self->lock, deadline))
    continue;
}

/* Copies the speech of the cues, one after another, and moves on by one block. Needs the lock. */
static gboolean
play (GstClttsVoiceOver *self, const GstClttsSoundBlock *block, gdouble *speech)
{
  gint64 count = (gint64) block->count, size = count + (gint64) block->n_ahead, at = 0;
  gboolean has_speech = FALSE;

  for (guint i = self->next; i < self->cues->len; i++) {
    Cue *cue = get_cue (self, i);
    gint64 first = get_first_sample (self, cue, block);
    gint64 left = cue->samples ? MAX (cue->samples->len - first, 0) : 0;

    at = cue->has_begun ? at : MAX (at, to_frames (block, cue->start));
    if (at >= size || !cue->samples)
      break;
    for (gint64 k = 0; k < MIN (left, size - at); k++)
      speech[at + k] = g_array_index (cue->samples, gfloat, first + k);
    has_speech |= left > 0;
    if (at < count && left > 0) {
      cue->has_begun = TRUE;
      cue->n_played = first + MIN (left, count - at);
    }
    at += left;
    if (cue == self->job || at > count)
      break;
    cue_rewind (cue);
    self->next++;
  }
  return has_speech;
}

/* Skips the cues that are over without having begun. Needs the lock.
 * Returns: (transfer full) (nullable): the markup of one that should have been heard */
static gchar *
skip_past_cues (GstClttsVoiceOver *self, GstClockTime time)
{
  Cue *cue;

  while ((cue = get_cue (self, self->next)) && !cue->has_begun) {
    gboolean is_wanted = !is_silent (self) && cue->end > self->joined_at;

    if (cue->end + (is_wanted ? MAX_LATENESS : 0) > time)
      break;
    if (cue == self->job)
      self->job = NULL;
    cue_rewind (cue);
    self->next++;
    if (is_wanted)
      return g_strdup (cue->markup);
  }
  return NULL;
}

/* Needs the lock. Returns: (transfer full) (nullable): the text to show, if that has changed */
static gchar *
update_shown (GstClttsVoiceOver *self, GstClockTime time)
{
  g_autoptr (GString) lines = g_string_new (NULL);

  for (guint i = self->next - MIN (self->next, MAX_RECENT); i < self->cues->len; i++) {
    const Cue *cue = get_cue (self, i);

    if (cue->start > time)
      break;
    if (cue->end > time && !self->is_hidden)
      g_string_append_printf (lines, "%s%s", lines->len ? "\n" : "", cue->markup);
  }
  if (g_str_equal (lines->str, self->shown ? self->shown : ""))
    return NULL;
  g_free (self->shown);
  self->shown = g_strdup (lines->str);
  return cltts_regex_replace ("<[^<>]*+>", lines->str, "");
}

static void
show (GstObject *scope, const gchar *text)
{
  g_autoptr (GstElement) overlay =
      GST_IS_BIN (scope) ? gst_bin_get_by_name (GST_BIN (scope), OVERLAY_NAME) : NULL;

  if (overlay && g_object_class_find_property (G_OBJECT_GET_CLASS (overlay), "font-desc"))
    g_object_set (overlay, "text", text, NULL);
}

gboolean
gst_cltts_voice_over_read (
    GstClttsVoiceOver *self, const GstClttsSoundBlock *block, gdouble *speech, GstElement *element)
{
  g_autofree gchar *missed = NULL;
  g_autofree gchar *text = NULL;
  g_autoptr (GstObject) scope = find_scope (element);
  guint flags = PLAYER_SHOWS_TEXT;
  gboolean has_jumped, has_speech;

  /* A player goes on sending subtitles to its text sink when the user has switched them off. */
  if (is_player (scope) && g_object_class_find_property (G_OBJECT_GET_CLASS (scope), "flags"))
    g_object_get (scope, "flags", &flags, NULL);

  g_mutex_lock (&self->lock);
  has_jumped = !GST_CLOCK_TIME_IS_VALID (self->position) || block->rate != self->rate ||
      ABS (GST_CLOCK_DIFF (self->position, block->time)) > MAX_JITTER;
  self->rate = block->rate;
  self->tempo = block->tempo;
  self->position = block->time;
  if (has_jumped || self->is_hidden != !(flags & PLAYER_SHOWS_TEXT))
    restart (self, block->time);
  self->is_hidden = !(flags & PLAYER_SHOWS_TEXT);
  missed = skip_past_cues (self, block->time);
  self->has_sound_news = TRUE;
  if (sound_is_near (self) || (!self->job && find_job (self)))
    g_cond_broadcast (&self->changed);

  wait_for_speech (self, block, has_jumped);
  has_speech = play (self, block, speech);
  text = update_shown (self, block->heard_time);
  if (self->is_mixing)
    self->position +=
        (GstClockTime) ((gdouble) block->count * block->tempo * GST_SECOND / block->rate);
  g_mutex_unlock (&self->lock);

  if (missed)
    gst_cltts_warn (element,
        "The subtitle \"%s\" is not spoken, since its speech came too late. Choose a faster model, "
        "or a higher speed.",
        missed);
  if (text)
    show (scope, text);
  return has_speech;
}
