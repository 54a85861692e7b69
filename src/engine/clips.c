#include "src/engine/clips.h"

#include "opencl/util.h"
#include "src/error.h"
#include "src/formats/file.h"

#define MAX_CLIPS 64
#define FOLD_BYTES ((gsize) 1 << 18)
/* -80 dB: above the dither of a silent 16-bit file. */
#define SILENT_VARIANCE 1e-8
/* +24 dB: floats that were meant as integers, not a hot recording. */
#define MAX_PEAK 16

typedef struct {
  gchar *key;
  ClttsRequest *request;
} Clip;

struct _ClttsClips {
  GMutex lock;
  GQueue clips; /* under lock; last used first */
};

static void
clip_free (gpointer data)
{
  g_autofree Clip *clip = data;

  cltts_request_unref (clip->request);
  g_free (clip->key);
}

ClttsClips *
cltts_clips_new (void)
{
  ClttsClips *self = g_new0 (ClttsClips, 1);

  g_mutex_init (&self->lock);
  return self;
}

void
cltts_clips_free (ClttsClips *self)
{
  g_queue_clear_full (&self->clips, clip_free);
  g_mutex_clear (&self->lock);
  g_free (self);
}

gboolean
cltts_clip_check (ClttsDevice *device, GBytes *samples, const gchar *path, GError **error)
{
  g_autoptr (ClttsFold) fold =
      cltts_fold_new (device, &(ClttsFoldParams){ .max_device_bytes = FOLD_BYTES }, error);
  gsize size = g_bytes_get_size (samples);
  const ClttsFoldResult *result;
  const ClttsFoldStats *stats;

  for (gsize offset = 0; fold && offset < size; offset += FOLD_BYTES)
    cltts_fold_push (
        fold, g_bytes_new_from_bytes (samples, offset, MIN (FOLD_BYTES, size - offset)));
  result = fold ? cltts_fold_finish (fold, error) : NULL;
  if (!result)
    return FALSE;

  stats = result->channels;
  if (stats->non_finite > 0 || MAX (stats->max, -stats->min) > MAX_PEAK)
    return cltts_fail (error, CLTTS_ERROR_SETTINGS,
        "The reference %s has samples far beyond full scale, or that are not numbers. Export it "
        "again.",
        path);
  if (stats->variance < SILENT_VARIANCE)
    return cltts_fail (error, CLTTS_ERROR_SETTINGS,
        "The reference %s is %s. Use a clip with 5 to 20 s of speech.", path,
        stats->count ? "silent" : "empty");
  return TRUE;
}

/* Finds the clip's request; failing that, makes one of @errand (nullable).
 * Returns: (transfer full) (nullable) */
static ClttsRequest *
share (ClttsEngine *engine, const gchar *key, ClttsErrand *errand)
{
  ClttsClips *self = cltts_engine_get_clips (engine);
  CLTTS_LOCKED (&self->lock);
  Clip *clip = NULL;

  for (GList *link = self->clips.head; link && !clip; link = link->next)
    clip = g_str_equal (((Clip *) link->data)->key, key) ? link->data : NULL;
  if (!clip && !errand)
    return NULL;

  if (!clip) {
    clip = g_memdup2 (&(Clip){ g_strdup (key),
                          cltts_request_new (&(ClttsRequestParams){
                              .payload = errand, .free_payload = (GDestroyNotify) errand->free }) },
        sizeof (Clip));
    cltts_engine_submit (engine, clip->request);
  } else if (errand) {
    errand->free (errand);
  }
  g_queue_remove (&self->clips, clip);
  g_queue_push_head (&self->clips, clip);
  if (self->clips.length > MAX_CLIPS)
    clip_free (g_queue_pop_tail (&self->clips));
  return cltts_request_ref (clip->request);
}

GBytes *
cltts_clips_get (ClttsEngine *engine, const gchar *path, gboolean is_prompt, ClttsClipReadFunc read,
    GCancellable *cancellable, GError **error)
{
  ClttsModel *model = cltts_engine_get_model (engine);
  g_autofree gchar *identity = cltts_file_identify (path);
  g_autofree gchar *key = g_strdup_printf ("%d %s", is_prompt, identity);
  ClttsRequest *request = share (engine, key, NULL);
  GBytes *latents = NULL;

  if (!request) {
    g_autoptr (GBytes) samples = read (path, model->clip_rate, cancellable, error);
    gboolean usable =
        samples && cltts_clip_check (cltts_engine_get_device (engine), samples, path, error);
    ClttsErrand *errand = usable ? model->family->encode (model, samples, is_prompt, error) : NULL;

    if (!errand)
      return NULL;
    request = share (engine, key, errand);
  }
  if (cltts_request_wait (request, cancellable, error))
    latents = g_bytes_ref (((ClttsErrand *) cltts_request_get_payload (request))->result);
  cltts_request_unref (request);
  return latents;
}
